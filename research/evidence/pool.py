"""All that a run has read, ranked against a question."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

from research.evidence import asking, headings
from research.evidence.asking import Question
from research.evidence.passages import Page, Paragraph, Passage
from research.evidence.weighing import PARAGRAPH_RANK, Match, Scales, best_of, readability
from research.offload import politely
from research.text.index import Index
from research.text.tokens import Tokeniser

_PARAGRAPHS_WEIGHED = 150
_PASSAGES_OF_A_PARAGRAPH = 40
_LONGEST_PASSAGE = 1500
_FIRST_HOPS = 4
_OPENING_PARAGRAPHS = 2
_BY_FIRST_HOP = 0.8  # what a word is worth when only the passage that led here holds it
_SOURCE_ORDER = 0.15
_AHEAD = 0.01


class Pool:
    """Its methods are slow: call them off the event loop."""

    def __init__(self, pages: Sequence[Page], tokeniser: Tokeniser) -> None:
        self.pages = tuple(pages)
        self.tokeniser = tokeniser
        self._ranked: dict[Question, list[Match]] = {}
        self._scales: dict[Question, Scales] = {}
        self._standing = {page: _SOURCE_ORDER / (1 + place / 2) for place, page in enumerate(pages)}

    def rank(self, question: Question) -> list[Match]:
        """Best first."""
        if question not in self._ranked:
            scales = self.scales(question)
            relevance = self._relevance(scales)
            direct = _best_first(
                [
                    self._weigh(passage, scales, rank)
                    for paragraph, rank in politely(relevance.items())
                    for passage in _most_promising(paragraph, scales)
                ]
            )
            hops = self._second_hops(direct, scales, relevance)
            self._ranked[question] = _best_first([*self._openings(direct, scales), *direct, *hops])
        return self._ranked[question]

    def answers(self, question: Question, *, unless: Collection[str] = ()) -> list[Match]:
        """The matches that answer it. One that was already said must hold what is newly asked by itself."""
        scales = self.scales(question)
        asked = set(scales.ask.terms)
        return [
            match
            for match in self.rank(question)
            if match.answers
            and (
                match.passage.text not in unless
                or (asked and asked <= scales.found_in(match.passage.terms).keys())
            )
        ]

    def best_pages(self, query: str) -> list[Page]:
        """By their best paragraphs. Nothing is remembered, so a library's pool does not grow with use."""
        scales = self._new_scales(Question(query))
        scores: dict[Page, float] = {}
        for paragraph, rank in politely(self._relevance(scales).items()):
            score = (
                rank
                + scales.share(scales.around(paragraph))
                + scales.is_about(paragraph.page.title_terms) / 2
            )
            scores[paragraph.page] = max(score, scores.get(paragraph.page, 0))
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def scales(self, question: Question) -> Scales:
        if question not in self._scales:
            self._scales[question] = self._new_scales(question)
        return self._scales[question]

    def unmentioned(self, text: str) -> list[str]:
        """The keywords that no source holds in any form."""
        scales = self.scales(Question(text))
        found = best_of(*(scales.found_in(page.vocabulary) for page in self.pages))
        keywords = asking.keywords(text, self.tokeniser)
        return [word for word in keywords if found.keys().isdisjoint(self.tokeniser.terms(word))]

    def rarity(self, term: str) -> float:
        return self._index.rarity(term)

    @cached_property
    def _paragraphs(self) -> list[Paragraph]:
        return [paragraph for page in self.pages for paragraph in page.paragraphs]

    @cached_property
    def _index(self) -> Index:
        return index_of(self._paragraphs)

    def _new_scales(self, question: Question) -> Scales:
        ask = asking.read(question, self.tokeniser)
        unheard_of = [name for name in ask.long_names if not self._mentions(name)]
        return Scales(ask, self._index, self.tokeniser, unheard_of)

    def _mentions(self, name: Sequence[str]) -> bool:
        return any(page.has_side_by_side(*pair) for pair in pairwise(name) for page in self.pages)

    def _relevance(self, scales: Scales) -> dict[Paragraph, float]:
        ranks = self._index.best(scales.search_terms, _PARAGRAPHS_WEIGHED)
        return {self._paragraphs[position]: rank for position, rank in ranks.items()}

    def _weigh(self, passage: Passage, scales: Scales, rank: float, via: Passage | None = None) -> Match:
        credits = scales.credits(passage)
        if via:
            credits = best_of(
                credits, {term: _BY_FIRST_HOP * each for term, each in scales.credits(via).items()}
            )
        coverage = scales.share(credits)
        score = coverage + PARAGRAPH_RANK * rank + scales.merit(passage) + self._standing[passage.page]
        score *= readability(passage) * scales.fitness(passage, credits)
        answers = scales.is_answered_by(passage, credits)
        return Match(passage, score, coverage, scales.held(credits), answers, via)

    def _openings(self, direct: list[Match], scales: Scales) -> list[Match]:
        """A section that is headed by the question answers it, whatever its words, and so comes first."""
        found = [self._weigh(each, scales, 1) for each in headings.openings(scales.ask, self.pages)]
        top = max((match.score for match in [*direct[:1], *found]), default=0)
        return [
            replace(match, score=top + _AHEAD * match.score, coverage=1, answers=True, opens_the_answer=True)
            for match in found
            if match.score
        ]

    def _second_hops(
        self, direct: list[Match], scales: Scales, relevance: dict[Paragraph, float]
    ) -> Iterator[Match]:
        """The opening of each page about something that a best match names and the question does not."""
        for first in (match.passage for match in direct[:_FIRST_HOPS]):
            named = frozenset(self.tokeniser.terms(" ".join(asking.names_in(first.text))))
            for page in self.pages:
                is_new = not (page.subject <= first.page.title_terms or page.subject <= scales.weights.keys())
                if not (is_new and page.subject <= named):
                    continue
                for paragraph in page.paragraphs[:_OPENING_PARAGRAPHS]:
                    rank = (relevance.get(paragraph, 0) + relevance[first.paragraph]) / 2
                    yield from (
                        self._weigh(each, scales, rank, first) for each in _most_promising(paragraph, scales)
                    )


def index_of(paragraphs: Sequence[Paragraph]) -> Index:
    return Index(
        [[*each.terms, *each.heading_terms, *each.page.title_terms] for each in politely(paragraphs)]
    )


def quotable(paragraph: Paragraph) -> list[Passage]:
    return [
        each
        for each in politely(paragraph.passages)
        if len(each.text) <= _LONGEST_PASSAGE and readability(each)
    ]


def _most_promising(paragraph: Paragraph, scales: Scales) -> list[Passage]:
    """A spreadsheet is one table, whose rows are too many to weigh in full."""
    passages = quotable(paragraph)
    if len(passages) <= _PASSAGES_OF_A_PARAGRAPH:
        return passages
    return heapq.nlargest(
        _PASSAGES_OF_A_PARAGRAPH, politely(passages), lambda each: scales.share(scales.found_in(each.terms))
    )


def _best_first(matches: list[Match]) -> list[Match]:
    best: dict[Passage, Match] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        best.setdefault(match.passage, match)
    return list(best.values())
