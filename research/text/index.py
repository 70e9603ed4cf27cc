"""BM25 over texts that are already terms."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

_UNSEEN_TEXTS = 10  # counted as if they were there, so that a handful of texts gives no extreme weights
_SHORTEST_ROOT, _SHORTEST_ARABIC_ROOT, _LONGEST_ROOT, _SHARED_START = 5, 3, 30, 6
_ARABIC = re.compile("[\u0600-\u06ff]")
_NEGATIONS = ("un", "in", "im", "dis", "non", "anti", "de", "a")


class Vocabulary:
    """How rare each term is, and which are related. `frequency` counts the texts that hold a term."""

    def __init__(self, frequency: Counter[str], texts: int) -> None:
        self._size = texts
        self._frequency = frequency
        self._listed = "\n".join(["", *filter(str.isalpha, frequency), ""])

    def __contains__(self, term: str) -> bool:
        return term in self._frequency

    def rarity(self, term: str) -> float:
        return math.log(1 + (self._size + _UNSEEN_TEXTS) / (self._frequency[term] + 1))

    def relatives(self, term: str) -> set[str]:
        """Terms that stemming failed to join with this one: compounds, derivations, attached particles."""
        shortest = _SHORTEST_ARABIC_ROOT if _ARABIC.match(term) else _SHORTEST_ROOT
        if len(term) < shortest or not term.isalpha():
            return set()
        sizes = range(shortest, min(len(term), _LONGEST_ROOT))
        inside = {piece for size in sizes for piece in (term[:size], term[-size:]) if piece in self}
        found = {
            *inside,
            *self._holding(term),
            *self._holding(f"\n{term[:_SHARED_START]}" if len(term) >= _SHARED_START else term),
        }
        return {other for other in found if other != term and not _are_opposites(term, other)}

    def _holding(self, piece: str) -> Iterator[str]:
        at = self._listed.find(piece)
        while at >= 0:
            start, end = self._listed.rfind("\n", 0, at + 1) + 1, self._listed.find("\n", at + 1)
            yield self._listed[start:end]
            at = self._listed.find(piece, end)


class Index(Vocabulary):
    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        import bm25s  # brings numpy with it

        super().__init__(Counter(chain.from_iterable(map(set, texts))), len(texts))
        self._bm25 = bm25s.BM25(k1=1.2, b=0.6)
        if self._frequency:
            self._bm25.index(list(texts), show_progress=False)

    def best(self, terms: Iterable[str], limit: int) -> dict[int, float]:
        """Positions of the best texts, best first, each with its share of the top score."""
        known = [term for term in dict.fromkeys(terms) if term in self]
        if not known:
            return {}
        scores = self._bm25.get_scores(known)
        order = (-scores).argsort(kind="stable")[:limit]
        return {int(each): float(scores[each] / scores[order[0]]) for each in order if scores[each] > 0}


def _are_opposites(one: str, other: str) -> bool:
    return one.removesuffix(other) in _NEGATIONS or other.removesuffix(one) in _NEGATIONS
