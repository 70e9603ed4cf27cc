"""The model-free writer. It chooses and orders the sources' own sentences, and adds none."""

from collections.abc import Iterator
from itertools import chain, combinations, islice

from config.phrases import Phrase, say
from research.brief import Brief
from research.claims import Said, conflict
from research.evidence import asking
from research.evidence.asking import Question
from research.evidence.passages import Passage
from research.evidence.pool import Pool
from research.evidence.quotes import in_turn
from research.evidence.weighing import Match, Scales
from research.report import Contradiction, Section
from research.stages.planning import Plan
from research.text.sentences import introduces
from research.writing import sections
from research.writing.answer import EXPLAINED, Answer
from research.writing.claims import Quoter
from research.writing.draft import Draft
from research.writing.excerpts import excerpt, stands_alone
from research.writing.summary import summarise

_SENTENCES_IN_AN_ANSWER = 5
_CLOSEST_PASSAGES = 5
_RELEVANT_SCORE = 0.55  # a share of the best match's
_COVERAGE_BEHIND = 0.2
_ON_TOPIC, _THE_PAGES_SUBJECT = 0.45, 0.8
_WORTH_ITS_ROOM = 0.6
_RIVALS_COMPARED = 6


def write_by_rules(brief: Brief, plan: Plan, pool: Pool) -> Draft:
    return summarise(brief, pool) if brief.is_summary else _Composition(brief, plan, pool).draft()


class _Composition:
    def __init__(self, brief: Brief, plan: Plan, pool: Pool) -> None:
        self._brief = brief
        self._plan = plan
        self._pool = pool
        self._quoter = Quoter(pool.pages)

    def draft(self) -> Draft:
        parts = self._plan.parts
        answered = [part for part in parts if self._answers(part)]
        if not answered:
            return Draft(False, self._quoter.claims(self._closest()), limitations=self._words_missing())
        room = max(2, _SENTENCES_IN_AN_ANSWER // len(answered))
        answer = [passage for part in answered for passage in self._answer(part, room)]
        return Draft(
            answered=True,
            answer=self._quoter.claims(answer),
            sections=self._outlined() if self._brief.spec.outline else self._findings(),
            contradictions=tuple(chain.from_iterable(islice(self._disputes(part), 1) for part in answered)),
        )

    def _answers(self, question: Question) -> list[Match]:
        return self._pool.answers(question, unless=self._brief.already_said)

    def _answer(self, question: Question, room: int) -> list[Passage]:
        sides = asking.sides(question, self._pool.tokeniser)
        answer = Answer(question, self._pool, self._quoter, room - len(sides))
        chosen = answer.from_the_best_of(self._answers(question), avoiding=self._brief.already_said)
        return [*chosen, *(each for side in sides for each in self._first_whole(self._relevant(side), 1))]

    def _closest(self) -> list[Passage]:
        ranked = in_turn([self._pool.rank(part)[: 3 * _CLOSEST_PASSAGES] for part in self._plan.parts])
        chosen: list[Passage] = []
        for match in ranked:
            passages = excerpt(match.passage)
            is_fit = not chosen or stands_alone(passages)
            if len(chosen) < _CLOSEST_PASSAGES and is_fit and self._quoter.is_new(match.passage):
                chosen += self._quoter.take(passages)
        return chosen

    def _findings(self) -> tuple[Section, ...]:
        relevant = in_turn(
            [*map(self._walk_through, self._plan.parts), *map(self._relevant, self._plan.facets)]
        )
        context = chain.from_iterable(map(self._context, self._plan.parts))
        passages = (match.passage for match in chain(relevant, context))
        return sections.grouped(passages, self._quoter, self._brief.limits.sections)

    def _context(self, question: Question) -> list[Match]:
        """The rest of the best answer's paragraph."""
        paragraphs = [match.passage.paragraph for match in self._answers(question)[:1]]
        return [
            match
            for match in self._unsaid(question)
            if match.passage.paragraph in paragraphs and match.passage.paragraph.is_prose
        ]

    def _walk_through(self, question: Question) -> list[Match]:
        """Where a whole page explains what is asked, the opening of each of its sections."""
        scales = self._pool.scales(question)
        openings = [
            match
            for match in self._pool.rank(question)
            if match.passage.paragraph.depth == match.passage.position == 0
            and scales.is_about(match.passage.page.subject) >= _THE_PAGES_SUBJECT
        ]
        return (
            sorted(openings, key=lambda match: match.passage.paragraph.position)
            if scales.ask.kind in EXPLAINED
            else []
        )

    def _outlined(self) -> tuple[Section, ...]:
        subject = self._brief.subject_of(self._plan.parts[0])
        found = {
            item: self._first_whole(self._relevant(Question(item, subject)), sections.EXCERPTS_IN_A_SECTION)
            for item in self._brief.spec.outline
        }
        return tuple(sections.section(item, each, self._quoter) for item, each in found.items() if each)

    def _relevant(self, question: Question) -> list[Match]:
        """Near the best match, or on a page that is all about the question."""
        matches, scales = self._answers(question), self._pool.scales(question)
        if not matches:
            return []
        best = matches[0]

        def is_relevant(match: Match) -> bool:
            if match.strays_from(best) or _takes_room_in_passing(match.passage, scales):
                return False
            if scales.topic(match.passage.paragraph) >= _ON_TOPIC:
                return True
            covers = match.coverage >= best.coverage - _COVERAGE_BEHIND
            return covers and match.score >= _RELEVANT_SCORE * best.score

        return list(filter(is_relevant, self._unsaid(question)))

    def _unsaid(self, question: Question) -> Iterator[Match]:
        said = self._brief.already_said
        return (match for match in self._pool.rank(question) if match.passage.text not in said)

    def _first_whole(self, matches: list[Match], count: int) -> list[Passage]:
        excerpts = filter(None, (sections.take_whole(match.passage, self._quoter) for match in matches))
        return list(chain.from_iterable(islice(excerpts, count)))

    def _disputes(self, question: Question) -> Iterator[Contradiction]:
        """Two sources whose answers cannot both be true."""
        rivals = [match.passage for match in self._answers(question)[:_RIVALS_COMPARED]]
        for one, other in combinations(rivals, 2):
            if one.page is not other.page and conflict(_said(one), _said(other)):
                yield Contradiction(
                    first=next(self._quoter.evidence(one)), second=next(self._quoter.evidence(other))
                )

    def _words_missing(self) -> tuple[Phrase, ...]:
        words = self._pool.unmentioned(self._brief.question.text)
        return (say("research.words_missing", words=", ".join(words)),) if words else ()


def _said(passage: Passage) -> Said:
    return Said(passage.text, passage.page.document.title)


def _takes_room_in_passing(passage: Passage, scales: Scales) -> bool:
    """It would bring a table, a list or code, though neither its subject nor its heading is what is asked."""
    paragraph = passage.paragraph
    if paragraph.block.kind == "table":
        subject = passage.page.tokeniser.terms(passage.text.partition(" | ")[0])
    elif introduces(passage.text):
        subject = passage.terms
    else:
        return False
    return scales.share(scales.found_in([*subject, *paragraph.heading_terms])) < _WORTH_ITS_ROOM
