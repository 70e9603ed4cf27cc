"""Support judged by shared words: a filter for claims that stray from their passages, and no proof."""

import asyncio
import math
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from config.phrases import say
from research.claims.checker import Judgement, Pair
from research.claims.polarity import denies_alone
from research.claims.wording import Wording

_ROOT = 5  # letters, which join the derivations that stemming leaves apart


class Features(NamedTuple):
    found: float
    """The share of the claim's terms that the passages hold."""
    together: float
    """The share that one sentence holds."""
    in_order: float
    """The share of its pairs of neighbouring terms that are neighbours there too."""
    length: float
    """The logarithm of its number of terms: a long claim is seldom repeated word for word."""


# Fitted by `python -m benchmarks.claims`, which prints them.
WEIGHTS = Features(found=2.67, together=1.62, in_order=0.46, length=-0.31)
BIAS = -1.94


class WordChecker:
    name = "words"

    async def judge(self, key: str, pairs: Sequence[Pair]) -> list[Judgement]:
        return [await asyncio.to_thread(self._judge, pair) for pair in pairs]

    def _judge(self, pair: Pair) -> Judgement:
        wording = Wording(pair.claim, pair.passages)
        if wording.is_translated:
            return Judgement(False, 0.0, self.name, "other_language", say("claims.other_language"))
        if denies_alone(wording):
            return Judgement(False, 0.0, self.name, "unsupported", say("claims.denial_absent"))
        measured = features(wording, pair)
        odds = BIAS + sum(weight * value for weight, value in zip(WEIGHTS, measured, strict=True))
        if (score := round(1 / (1 + math.exp(-odds)), 4)) >= 0.5:
            return Judgement(True, score, self.name)
        return Judgement(False, score, self.name, "unsupported", say("claims.few_shared_words"))


def features(wording: Wording, pair: Pair) -> Features:
    claim = _roots(wording.claim_terms)
    setting = _roots(wording.terms(" ".join([*pair.context, *pair.calculated])))
    sentences = [_roots(sentence.terms) for sentence in wording.sentences]
    running = [term for sentence in sentences for term in sentence]
    return Features(
        found=_share(set(claim), running + setting),
        together=max((_share(set(claim), sentence + setting) for sentence in sentences), default=0.0),
        in_order=_share(set(map(frozenset, pairwise(claim))), map(frozenset, pairwise(running))),
        length=math.log(1 + len(set(claim))),
    )


def _roots(terms: Iterable[str]) -> list[str]:
    return [term[:_ROOT] if term.isalpha() else term for term in terms]


def _share(wanted: Collection[object], held: Iterable[object]) -> float:
    return len(set(wanted).intersection(held)) / len(wanted) if wanted else 0.0
