"""The direct answer to one question: the best passage, and then what adds most to it."""

from collections.abc import Collection, Iterator, Sequence

from research.evidence.asking import Question
from research.evidence.passages import Paragraph, Passage
from research.evidence.pool import Pool
from research.evidence.weighing import Match, best_of, leans_back, only_turns
from research.text.sentences import introduces, looks_like_code
from research.writing.claims import Quoter
from research.writing.excerpts import (
    excerpt,
    following,
    lead_in,
    listed_after,
    points_away,
    section_from,
    stands_alone,
    whole_list,
)

# A further passage needs this gain. Its share of the best score counts towards it, and so do the rest.
_WORTH_ADDING = 0.88
_DOUBT = 0.5  # less is needed, by this share of what the best passage leaves open
_NEW_WORDS, _SAME_PARAGRAPH, _SECOND_HOP, _STRAYING, _LEAD_IN = 1.2, 0.4, 0.2, 0.3, 0.08

_PLAINLY_RIGHT, _SENTENCES_WHEN_PLAIN = 0.85, 3
_CANDIDATES = 25
_TERSE = 4
_HEADED_BY_THE_QUESTION = 0.45
_NEARLY_THE_BEST = 0.9
EXPLAINED = ("reason", "method", "definition", "comparison")


class Answer:
    def __init__(self, question: Question, pool: Pool, quoter: Quoter, room: int) -> None:
        self._scales = pool.scales(question)
        self._ranked = pool.rank(question)
        self._quoter = quoter
        self._room = room
        self._chosen: list[Passage] = []

    def from_the_best_of(self, matches: Sequence[Match], *, avoiding: Collection[str]) -> list[Passage]:
        first, form = matches[0], self._scales.ask.form
        if form and first.opens_the_answer and not self._quoter.has(first.passage):
            return self._quoter.take(section_from(first.passage, form.subject, self._room))
        best = self._lead(matches)
        if best.coverage >= _PLAINLY_RIGHT:
            self._room = min(self._room, _SENTENCES_WHEN_PLAIN)
        if steps := self._steps(best.passage.paragraph):
            return self._quoter.take(steps)
        self._chosen += self._quoter.take(self._opening(best))
        if self._scales.ask.kind == "list" and best.passage.paragraph.block.kind == "paragraph":
            self._chosen += self._quoter.take(listed_after(best.passage.paragraph))
        self._chosen += self._quoter.take(self._sequel(best.passage))
        others = [
            each
            for each in self._ranked[:_CANDIDATES]
            if _bears_on(each, best) and each.passage.text not in avoiding
        ]
        while self._has_room() and (others := [each for each in others if self._quoter.is_new(each.passage)]):
            match = max(others, key=lambda each: self._gain(each, best))
            if self._gain(match, best) < _WORTH_ADDING - _DOUBT * (1 - best.coverage):
                break
            others.remove(match)
            if self._fits(passages := _with_first_hop(match)):
                self._chosen += self._quoter.take(passages)
        return self._chosen

    def _lead(self, matches: Sequence[Match]) -> Match:
        """The best that can be read alone, unless that gives up too much."""
        fresh = [match for match in matches if not self._quoter.has(match.passage)] or matches
        near = (match for match in fresh if match.score >= _NEARLY_THE_BEST * fresh[0].score)
        return next((match for match in near if stands_alone(excerpt(match.passage))), fresh[0])

    def _steps(self, paragraph: Paragraph) -> list[Passage]:
        """One step of a procedure is no answer to how it is done."""
        scales, below = self._scales, paragraph.neighbour(1)
        if scales.ask.kind != "method" or scales.is_about(paragraph.heading_terms) < _HEADED_BY_THE_QUESTION:
            return []
        if paragraph.block.kind == "item":
            is_an_option = paragraph.defined_terms and looks_like_code(paragraph.block.text.split()[0])
            return [] if is_an_option else whole_list(paragraph)
        steps = whole_list(below) if below and below.block.kind == "item" else []
        return [*paragraph.passages, *steps] if steps and paragraph.is_prose else []

    def _opening(self, best: Match) -> list[Passage]:
        """A sentence that holds the whole question is not kept waiting for a mere "But" at its start."""
        passage, scales = best.passage, self._scales
        passages = [*self._subject_of(best), *_with_first_hop(best)]
        holds_it_all = scales.found_in(passage.terms).keys() >= set(scales.ask.terms)
        if holds_it_all and not best.via and only_turns(passage):
            return passages[passages.index(passage) :]
        return passages

    def _subject_of(self, match: Match) -> list[Passage]:
        """The sentence before, when only that says what this one is about, as with "The default is 10."."""
        passage, scales = match.passage, self._scales
        before = passage.neighbour(-1) if passage.paragraph.is_prose else None
        if not before or match.via or len(passage.terms) > _TERSE:
            return []
        says_more = scales.share(scales.found_in(before.terms)) > scales.share(scales.found_in(passage.terms))
        return excerpt(before) if says_more else []

    def _sequel(self, passage: Passage) -> Iterator[Passage]:
        """The sentence after the best one, where that carries its thought on."""
        scales, after = self._scales, following(passage)
        if after and after.terms and self._has_room() and not points_away(after):
            completes = scales.has_the_shape(after) and not scales.has_the_shape(passage)
            goes_on = leans_back(after) or scales.ask.kind in EXPLAINED
            if (completes or goes_on) and self._fits(excerpt(after)):
                yield from excerpt(after)

    def _gain(self, match: Match, best: Match) -> float:
        scales, passage = self._scales, match.passage
        held = best_of(
            *(
                scales.found_in([*each.terms, *each.paragraph.heading_terms, *each.page.title_terms])
                for each in self._chosen
            )
        )
        new = {term: credit for term, credit in scales.found_in(passage.terms).items() if term not in held}
        is_beside = passage.paragraph is best.passage.paragraph and not (best.via or introduces(passage.text))
        return (
            match.score / best.score
            - _STRAYING * (match.strays_from(best) and not (new or match.via))
            + _NEW_WORDS * scales.share(new) * match.answers
            + _SAME_PARAGRAPH * is_beside * (1 - best.coverage / 2)
            - _LEAD_IN * sum(each not in self._chosen for each in lead_in(passage))
            + _SECOND_HOP * (match.via in self._chosen)
        )

    def _fits(self, passages: list[Passage]) -> bool:
        new = [each for each in passages if each not in self._chosen]
        adjoins = len(new) < len(passages) and any(each.paragraph.is_prose for each in passages)
        spills = len(self._chosen) + len(new) > self._room + 1
        return (adjoins or stands_alone(passages)) and not spills

    def _has_room(self) -> bool:
        return len(self._chosen) < self._room


def _bears_on(match: Match, best: Match) -> bool:
    """A high score is not enough: rare words of the question also turn up in passages on other things."""
    return match.answers or match.passage.paragraph is best.passage.paragraph


def _with_first_hop(match: Match) -> list[Passage]:
    return [*(excerpt(match.via) if match.via else ()), *excerpt(match.passage)]
