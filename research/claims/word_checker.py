"""Support judged by shared words: a filter for claims that stray from their passages, and no proof."""

import asyncio
import math
from collections.abc import Iterable, Sequence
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
    """The share that one sentence holds: words picked from all over a passage say less."""


# Fitted by `python -m benchmarks.claims`, which prints them.
WEIGHTS = Features(found=3.14, together=1.52)
BIAS = -1.87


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
    if not claim:
        return Features(0.0, 0.0)
    setting = _roots(wording.terms(" ".join([*pair.context, *pair.calculated])))
    held = [claim & (_roots(sentence.terms) | setting) for sentence in wording.sentences]
    found, together = len(set().union(*held)), max(map(len, held), default=0)
    return Features(found / len(claim), together / len(claim))


def _roots(terms: Iterable[str]) -> set[str]:
    return {term[:_ROOT] if term.isalpha() else term for term in terms}
