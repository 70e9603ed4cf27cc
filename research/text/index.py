"""BM25 over texts that are already terms."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property, lru_cache
from itertools import chain

from research.bench.offload import politely

K1, B = 1.2, 0.6

_UNSEEN_TEXTS = 10  # counted as if they were there, so that a handful of texts gives no extreme weights
_SHORTEST_ROOT, _SHORTEST_ARABIC_ROOT, _LONGEST_ROOT, _SHARED_START = 5, 3, 30, 6
_ARABIC = re.compile("[\u0600-\u06ff]")
_ARABIC_PATTERN = re.compile("^(?:[بلفك](?=....))?(?:[امتي]ست|[متين](?=...))?|[اويءه]")
_SPELT_ALIKE = 0.82
_TERMS_REMEMBERED = 256
_NEGATIONS = ("un", "in", "im", "dis", "non", "anti", "de", "a")


class Vocabulary:
    """How rare each term is, and which are related. `frequency` counts the texts that hold a term."""

    def __init__(self, frequency: Counter[str], texts: int) -> None:
        self._size = texts
        self._frequency = frequency
        self._listed = "\n".join(["", *filter(str.isalpha, frequency), ""])
        self.relatives = lru_cache(_TERMS_REMEMBERED)(self._relatives)

    def __contains__(self, term: str) -> bool:
        return term in self._frequency

    def rarity(self, term: str) -> float:
        return math.log(1 + (self._size + _UNSEEN_TEXTS) / (self._frequency[term] + 1))

    def _relatives(self, term: str) -> frozenset[str]:
        """Terms that stemming failed to join with this one: compounds, derivations, attached particles."""
        is_arabic = bool(_ARABIC.match(term))
        shortest = _SHORTEST_ARABIC_ROOT if is_arabic else _SHORTEST_ROOT
        if len(term) < shortest or not term.isalpha():
            return frozenset()
        sizes = range(shortest, min(len(term), _LONGEST_ROOT))
        found = {
            *(piece for size in sizes for piece in (term[:size], term[-size:]) if piece in self),
            *self._holding(term),
            *self._holding(f"\n{term[:_SHARED_START]}" if len(term) >= _SHARED_START else term),
            *(self._by_consonants.get(_consonants(term), ()) if is_arabic else ()),
            *(() if term in self else self._spelt_like(term)),
        }
        return frozenset(other for other in found if other != term and not _are_opposites(term, other))

    @cached_property
    def _by_consonants(self) -> dict[str, list[str]]:
        families: dict[str, list[str]] = {}
        for term in filter(_ARABIC.match, self._frequency):
            families.setdefault(_consonants(term), []).append(term)
        return families

    def _spelt_like(self, term: str) -> list[str]:
        """One slip of the hand leaves the start of a word, or its end, as it was."""
        near = {*self._holding(f"\n{term[:2]}"), *self._holding(f"{term[-3:]}\n")}
        alike = (other for other in near if abs(len(other) - len(term)) <= 1)
        return get_close_matches(term, alike, cutoff=_SPELT_ALIKE) if len(term) <= _LONGEST_ROOT else []

    def _holding(self, piece: str) -> Iterator[str]:
        at = self._listed.find(piece)
        while at >= 0:
            start, end = self._listed.rfind("\n", 0, at + 1) + 1, self._listed.find("\n", at + 1)
            yield self._listed[start:end]
            at = self._listed.find(piece, end)


class Index(Vocabulary):
    """It is asked only a few questions, so a term gets its postings only when it is asked for."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        self._texts = texts
        self._sets = [frozenset(text) for text in politely(texts)]
        self._postings: dict[str, list[tuple[int, float]]] = {}
        self._mean_length = sum(map(len, texts)) / max(len(texts), 1)
        super().__init__(Counter(chain.from_iterable(self._sets)), len(texts))

    def best(self, forms: Mapping[str, Mapping[str, float]], limit: int) -> dict[int, float]:
        """Positions of the best texts, best first, each with its share of the top score.

        `forms` has the query's terms that each word may stand for, with what it is then worth.
        """
        self._post(forms.keys() - self._postings.keys())
        by_term: dict[str, dict[int, float]] = {}
        for form, worths in politely(forms.items()):
            for term, worth in worths.items():
                best = by_term.setdefault(term, {})
                for position, strength in self._postings[form]:
                    if worth * strength > best.get(position, -1):
                        best[position] = worth * strength
        scores: dict[int, float] = {}
        for term in sorted(by_term):  # in one order, so that rounding cannot break a tie
            for position, score in by_term[term].items():
                scores[position] = scores.get(position, 0) + score
        order = heapq.nlargest(limit, sorted(scores), scores.__getitem__)
        return {position: scores[position] / scores[order[0]] for position in order}

    def _post(self, terms: set[str]) -> None:
        postings: dict[str, list[tuple[int, float]]] = {term: [] for term in terms}
        wanted = terms & self._frequency.keys()
        for position in politely([n for n, held in enumerate(self._sets) if not wanted.isdisjoint(held)]):
            text = self._texts[position]
            damping = K1 * (1 - B + B * len(text) / self._mean_length)
            for term in wanted & self._sets[position]:
                count = text.count(term)
                postings[term].append((position, count / (count + damping)))
        self._postings |= postings


def _consonants(term: str) -> str:
    """Nearly an Arabic word's root, which its verb, its noun and its broken plural share."""
    root = _ARABIC_PATTERN.sub("", term)
    return root if len(root) >= _SHORTEST_ARABIC_ROOT else term


def _are_opposites(one: str, other: str) -> bool:
    return one.removesuffix(other) in _NEGATIONS or other.removesuffix(one) in _NEGATIONS
