"""The model-free writer. It chooses and orders the sources' own sentences, and adds none."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, islice, zip_longest

from config.phrases import Phrase, say
from research.brief import Brief
from research.evidence import asking
from research.evidence.asking import Question
from research.evidence.passages import Passage
from research.evidence.pool import Pool
from research.evidence.weighing import Match
from research.offload import Offload
from research.planning import Plan
from research.report import Contradiction, Section
from research.writing import sections
from research.writing.claims import Quoter, figures
from research.writing.draft import Draft
from research.writing.excerpts import excerpt, following, leans_back, stands_alone
from research.writing.summary import summarise

_SENTENCES_IN_AN_ANSWER = 4
_CLOSEST_PASSAGES = 5
_RIVAL, _RELEVANT = 0.85, 0.6  # shares of the best score
_RIVALS_COMPARED = 6
_EXPLAINED = ("reason", "method", "definition", "comparison")


@dataclass(frozen=True)
class ExtractiveWriter:
    offload: Offload

    async def write(self, brief: Brief, plan: Plan, pool: Pool) -> Draft:
        if brief.is_summary:
            return await self.offload(summarise, brief, pool)
        return await self.offload(_Composition(brief, plan, pool).draft)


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
            sections=self._outlined() if self._plan.outline else self._findings(),
            contradictions=tuple(chain.from_iterable(islice(self._disputes(part), 2) for part in answered)),
        )

    def _answers(self, question: Question) -> list[Match]:
        return self._pool.answers(question, unless=self._brief.already_said)

    def _answer(self, question: Question, room: int) -> list[Passage]:
        best, *others = self._answers(question)
        chosen = self._quoter.take([*(excerpt(best.via) if best.via else ()), *excerpt(best.passage)])
        chosen += self._quoter.take(self._sequel(best.passage, question, room - len(chosen)))
        for side in asking.sides(question, self._pool.tokeniser):
            chosen += self._first_whole(self._answers(side), 1)
        for match in others:
            if len(chosen) >= room or match.score < _RIVAL * best.score:
                break
            passages = excerpt(match.passage)
            adjoins = any(each in chosen for each in passages)
            if self._quoter.is_new(match.passage) and (adjoins or stands_alone(passages)):
                chosen += self._quoter.take(passages)
        return chosen

    def _sequel(self, passage: Passage, question: Question, room: int) -> Iterator[Passage]:
        """What follows the best sentence, where that carries its thought on."""
        scales = self._pool.scales(question)
        for _ in range(min(room, 2)):
            if not (after := following(passage)):
                return
            completes = scales.has_the_shape(after) and not scales.has_the_shape(passage)
            if not (completes or leans_back(after) or scales.ask.kind in _EXPLAINED):
                return
            if not stands_alone([passage, *excerpt(after)]) and not completes:
                return
            yield from excerpt(after)
            passage = after

    def _closest(self) -> list[Passage]:
        ranked = _in_turn([self._pool.rank(part)[: 3 * _CLOSEST_PASSAGES] for part in self._plan.parts])
        chosen: list[Passage] = []
        for match in ranked:
            passages = excerpt(match.passage)
            is_fit = not chosen or stands_alone(passages)
            if len(chosen) < _CLOSEST_PASSAGES and is_fit and self._quoter.is_new(match.passage):
                chosen += self._quoter.take(passages)
        return chosen

    def _findings(self) -> tuple[Section, ...]:
        relevant = _in_turn([self._relevant(facet) for facet in self._plan.facets])
        return sections.grouped(
            (match.passage for match in relevant), self._quoter, self._brief.limits.sections
        )

    def _outlined(self) -> tuple[Section, ...]:
        subject = self._brief.subject_of(self._plan.parts[0])
        found = {
            item: self._first_whole(self._relevant(Question(item, subject)), sections.EXCERPTS_IN_A_SECTION)
            for item in self._plan.outline
        }
        return tuple(sections.section(item, each, self._quoter) for item, each in found.items() if each)

    def _relevant(self, question: Question) -> list[Match]:
        matches = [
            each for each in self._answers(question) if each.passage.text not in self._brief.already_said
        ]
        return [match for match in matches if match.score >= _RELEVANT * matches[0].score]

    def _first_whole(self, matches: list[Match], count: int) -> list[Passage]:
        excerpts = filter(None, (sections.take_whole(match.passage, self._quoter) for match in matches))
        return list(chain.from_iterable(islice(excerpts, count)))

    def _disputes(self, question: Question) -> Iterator[Contradiction]:
        """Two sources that answer in the same words and with different figures."""
        rivals = [match.passage for match in self._answers(question)[:_RIVALS_COMPARED]]
        for one, other in combinations(rivals, 2):
            ours, theirs = figures(one), figures(other)
            same_words = set(one.terms) - ours == set(other.terms) - theirs
            if same_words and one.page is not other.page and len(ours - theirs) == len(theirs - ours) == 1:
                yield Contradiction(
                    first=next(self._quoter.evidence(one)), second=next(self._quoter.evidence(other))
                )

    def _words_missing(self) -> tuple[Phrase, ...]:
        words = self._pool.unmentioned(self._brief.question.text)
        return (say("research.words_missing", words=", ".join(words)),) if words else ()


def _in_turn(rankings: list[list[Match]]) -> Iterator[Match]:
    return filter(None, chain.from_iterable(zip_longest(*rankings)))
