"""All that a run has read, ranked against a question."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from research.bench.offload import politely
from research.evidence import asking, headings
from research.evidence.asking import Question
from research.evidence.merit import fitness, merit
from research.evidence.passages import Page, Paragraph, Passage
from research.evidence.support import support
from research.evidence.verdict import Verdict
from research.evidence.weighing import Match, Scales, best_of, readability
from research.text.index import Index
from research.text.tokens import Tokeniser

_PARAGRAPHS_WEIGHED = 150
_PASSAGES_OF_A_PARAGRAPH = 40
_LONGEST_PASSAGE = 1500
_LEADING = 3  # one of so many answers must convince
_FIRST_HOPS = 4
_OPENING_PARAGRAPHS = 2
_TERMS_IN_A_SUBJECT = 8
_BY_FIRST_HOP = 0.8  # what a word is worth when only the passage that led here holds it
# What adds to a score: its paragraph's BM25, its source's place, and what a first hop lends it.
_PARAGRAPH_RANK, _SOURCE_ORDER, _HOP = 0.22, 0.2, 0.3
_AHEAD = 0.01
_MOST, _MANY = 0.6, 4  # of the pages


class Pool:
    """Its methods are slow: call them off the event loop."""

    def __init__(self, pages: Sequence[Page], tokeniser: Tokeniser) -> None:
        self.pages = tuple(pages)
        self.tokeniser = tokeniser
        self._ranked: dict[tuple[Question, int], list[Match]] = {}
        self._scales: dict[Question, Scales] = {}
        self._standing = {page: _SOURCE_ORDER / (1 + place / 2) for place, page in enumerate(pages)}

    def rank(self, question: Question, paragraphs: int = _PARAGRAPHS_WEIGHED) -> list[Match]:
        """The passages of so many paragraphs as BM25 likes most, best first."""
        if (key := (question, paragraphs)) not in self._ranked:
            scales = self.scales(question)
            relevance = self._relevance(scales, paragraphs)
            direct = _best_first(
                [
                    self._weigh(passage, scales, rank)
                    for paragraph, rank in politely(relevance.items())
                    for passage in _most_promising(paragraph, scales)
                ]
            )
            hops = [*self._second_hops(direct, scales, relevance), *self._pairs(question, direct, scales)]
            self._ranked[key] = _best_first([*self._openings(direct, scales), *direct, *hops])
        return self._ranked[key]

    def answers(self, question: Question, *, unless: Collection[str] = ()) -> list[Match]:
        """The matches that answer it. One that was already said must hold what is newly asked by itself."""
        scales, ranked = self.scales(question), self.rank(question)
        asked = set(scales.ask.terms)
        found = [
            match
            for match in ranked
            if match.support
            and (
                match.passage.text not in unless
                or (asked and asked <= scales.found_in(match.passage.terms).keys())
            )
        ]
        verdict = Verdict(scales, ranked, len(self._paragraphs))
        convincing = list(filter(verdict.convinces, found[:_LEADING]))
        return [match for match in found if match.answers or match in convincing] if convincing else []

    def scales(self, question: Question) -> Scales:
        if question not in self._scales:
            ask = asking.read(question, self.tokeniser)
            ask = ask.at_home() if ask.setting and self._is_all_on(ask.setting) else ask
            self._scales[question] = Scales(ask, self._index, self.tokeniser)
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
        return Index(
            [
                [*each.terms, *each.heading_terms, *each.page.title_terms]
                for each in politely(self._paragraphs)
            ]
        )

    def _is_all_on(self, name: frozenset[str]) -> bool:
        return sum(name <= page.vocabulary for page in self.pages) >= max(_MOST * len(self.pages), _MANY)

    def _relevance(self, scales: Scales, limit: int) -> dict[Paragraph, float]:
        forms = {
            form: {term: credit * scales.weights[term] for term, credit in scales.found_in([form]).items()}
            for form in scales.search_terms
        }
        ranks = self._index.best(forms, _PARAGRAPHS_WEIGHED)
        relevance = {self._paragraphs[position]: rank for position, rank in ranks.items()}
        return relevance if len(relevance) <= limit else _few_of(relevance, limit)

    def _weigh(self, passage: Passage, scales: Scales, rank: float, via: Passage | None = None) -> Match:
        credits = own = scales.credits(passage)
        if via:
            credits = best_of(
                credits, {term: _BY_FIRST_HOP * each for term, each in scales.credits(via).items()}
            )
        coverage = scales.share(credits)
        score = coverage + _PARAGRAPH_RANK * rank + merit(passage, scales) + self._standing[passage.page]
        score += _HOP * (coverage - scales.share(own))
        score *= readability(passage) * fitness(passage, scales, credits)
        backing = support(passage, scales, credits)
        return Match(passage, score, coverage, scales.held(credits), credits, backing, via)

    def _openings(self, direct: list[Match], scales: Scales) -> list[Match]:
        """A section that is headed by the question answers it, whatever its words, and so comes first."""
        found = [self._weigh(each, scales, 1) for each in headings.openings(scales.ask, self.pages)]
        top = max((match.score for match in [*direct[:1], *found]), default=0)
        return [
            replace(
                match,
                score=top + _AHEAD * match.score,
                coverage=1,
                support=1,
                opens_the_answer=True,
            )
            for match in found
            if match.score
        ]

    def _second_hops(
        self, direct: list[Match], scales: Scales, relevance: dict[Paragraph, float]
    ) -> Iterator[Match]:
        """The opening of each page that a name which was not asked ties to one of the best matches."""
        for first in (match.passage for match in direct[:_FIRST_HOPS]):
            named = self._names_in(first.text)
            is_a_lead = not first.page.subject <= scales.weights.keys()
            for page in self.pages:
                if page.subject <= first.page.title_terms:
                    continue
                is_named = page.subject <= named and not page.subject <= scales.weights.keys()
                for paragraph in page.paragraphs[:_OPENING_PARAGRAPHS]:
                    if is_named or (is_a_lead and self._names(paragraph, first.page)):
                        rank = (relevance.get(paragraph, 0) + relevance[first.paragraph]) / 2
                        for each in _most_promising(paragraph, scales):
                            yield self._weigh(each, scales, rank, first)

    def _pairs(self, question: Question, direct: list[Match], scales: Scales) -> Iterator[Match]:
        """Two things with a page each, as in "Which is older, Voss or Lund?", answer only together."""
        for before, after in asking.joints(question, self.tokeniser):
            one, other = _best_about(before[::-1], direct), _best_about(after, direct)
            if one and other and one.page.subject != other.page.subject:
                yield self._weigh(other, scales, 1, one)

    def _names(self, paragraph: Paragraph, page: Page) -> bool:
        """The paragraph names the page's subject in full. One word alone may be meant otherwise."""
        is_there = len(page.subject) > 1 and page.subject <= paragraph.vocabulary
        return is_there and page.subject <= self._names_in(paragraph.block.text)

    def _names_in(self, text: str) -> frozenset[str]:
        return frozenset(self.tokeniser.terms(" ".join(asking.names_in(text))))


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


def _few_of(relevance: dict[Paragraph, float], count: int) -> dict[Paragraph, float]:
    """The first so many, of which one page has at most half while others have any."""
    taken = Counter[Page]()

    def is_surplus(paragraph: Paragraph) -> bool:
        taken[paragraph.page] += 1
        return 2 * taken[paragraph.page] > count + 1

    return {each: relevance[each] for each in sorted(relevance, key=is_surplus)[:count]}


def _best_about(terms: list[str], matches: list[Match]) -> Passage | None:
    """The best passage on the page whose subject is the most of these terms, taken from the first."""
    for count in range(min(len(terms), _TERMS_IN_A_SUBJECT), 0, -1):
        subject = frozenset(terms[:count])
        if found := next((match for match in matches if match.passage.page.subject == subject), None):
            return found.passage
    return None


def _best_first(matches: list[Match]) -> list[Match]:
    best: dict[Passage, Match] = {}
    for match in sorted(matches, key=lambda match: -match.score):
        best.setdefault(match.passage, match)
    return list(best.values())
