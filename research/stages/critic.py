"""Whether the tasks found what they were for, and what to search for next."""

from collections.abc import Iterator
from dataclasses import dataclass

from research.brief import Brief
from research.evidence import asking
from research.evidence.asking import Question
from research.evidence.pool import Pool
from research.evidence.weighing import Match
from research.stages.planning import Plan, Task

_COMPLETE = 0.9  # a passage that covers so much of the question leaves nothing to look up
_HELD = 0.6
_PASSAGES_FOLLOWED = 2


@dataclass(frozen=True)
class Review:
    unmet: tuple[Question, ...]
    """The plan's facets that have no evidence yet."""
    gaps: tuple[Task, ...]
    """For another round, the most pressing first."""


def review_by_rules(brief: Brief, plan: Plan, pool: Pool) -> Review:
    unmet = [facet for facet in plan.facets if not pool.answers(facet, unless=brief.already_said)]
    gaps = [task for part in plan.parts for task in _second_hops(part, brief, pool)]
    gaps += [task for facet in unmet for task in _retries(facet, brief, pool)]
    if brief.spec.depth == "deep":
        gaps += [task for part in plan.parts for task in _related_topics(part, brief, pool)]
    return Review(tuple(unmet), tuple(gaps))


def _second_hops(question: Question, brief: Brief, pool: Pool) -> Iterator[Task]:
    """Ask for the rest of the question, about each thing that the best passages brought up."""
    asked = pool.scales(question).weights.keys()
    direct = [match for match in pool.rank(question) if not match.via]
    if direct and direct[0].coverage >= _COMPLETE:
        return
    for match in direct[:_PASSAGES_FOLLOWED]:
        rest = _words_left(question, match, pool)
        terms = {name: set(brief.tokeniser.terms(name)) for name in asking.names_in(match.passage.text)}
        new = [name for name in terms if terms[name] - asked and not match.passage.text.startswith(name)]
        new.sort(key=lambda name: -sum(map(pool.rarity, sorted(terms[name]))))
        if queries := tuple(" ".join([name, *rest]) for name in new[:3]):
            yield Task(question, queries, "second_hop", match.passage.page.private)


def _retries(question: Question, brief: Brief, pool: Pool) -> Iterator[Task]:
    """Fewer words find more: the rarest alone, and those that the best passage lacks."""
    words = brief.subject_of(question).split()
    rarest = sorted(words, key=lambda word: -max(map(pool.rarity, brief.tokeniser.terms(word)), default=0))[
        :3
    ]
    queries = [[word for word in words if word in rarest]]
    queries += [_words_left(question, match, pool) for match in pool.rank(question)[:1]]
    yield Task(question, tuple(" ".join(query) for query in queries if len(query) > 1), "gap")


def _related_topics(question: Question, brief: Brief, pool: Pool) -> Iterator[Task]:
    """The headings under which answers stand are the sources' own names for the topic."""
    for match in pool.answers(question)[:_PASSAGES_FOLLOWED]:
        paragraph = match.passage.paragraph
        topic = f"{paragraph.heading} {brief.subject_of(question)}"
        query = " ".join(asking.keywords(topic, brief.tokeniser))
        yield Task(question, (query,), "gap", paragraph.page.private)


def _words_left(question: Question, match: Match, pool: Pool) -> list[str]:
    held = {term for term, credit in pool.scales(question).credits(match.passage).items() if credit >= _HELD}
    words = asking.keywords(question.text, pool.tokeniser)
    return [word for word in words if not held.issuperset(pool.tokeniser.terms(word))]
