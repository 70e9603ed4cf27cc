"""BM25 over texts that are already terms."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

_UNSEEN_TEXTS = 20  # counted as if they were there, so that a handful of texts gives no extreme weights
_SHORTEST_ROOT = 4


class Index:
    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        import bm25s  # brings numpy with it

        self._size = len(texts)
        self._frequency = Counter(chain.from_iterable(map(set, texts)))
        self._bm25 = bm25s.BM25(k1=1.2, b=0.6)
        if self._frequency:
            self._bm25.index(list(texts), show_progress=False)

    def __contains__(self, term: str) -> bool:
        return term in self._frequency

    def rarity(self, term: str) -> float:
        return math.log(1 + (self._size + _UNSEEN_TEXTS) / (self._frequency[term] + 1))

    def relatives(self, term: str) -> set[str]:
        """Terms that stemming failed to join with this one: compounds, derivations, attached particles."""
        if len(term) < _SHORTEST_ROOT - 1 or not term.isalpha():
            return set()
        return {other for other in self._frequency if other != term and _related(term, other)}

    def best(self, terms: Iterable[str], limit: int) -> dict[int, float]:
        """Positions of the best texts, best first, each with its share of the top score."""
        known = [term for term in dict.fromkeys(terms) if term in self]
        if not known:
            return {}
        scores = self._bm25.get_scores(known)
        order = (-scores).argsort(kind="stable")[:limit]
        return {int(each): float(scores[each] / scores[order[0]]) for each in order if scores[each] > 0}


def _related(one: str, other: str) -> bool:
    short, long = (one, other) if len(one) <= len(other) else (other, one)
    if not long.isascii() and len(short) >= _SHORTEST_ROOT - 1 and len(long) - len(short) <= 1:
        return short in long or (short[1:] == long[1:] and len(short) >= _SHORTEST_ROOT)
    if len(short) <= _SHORTEST_ROOT or "_" in long:
        return False
    return short in long or short[:6] == long[:6]
