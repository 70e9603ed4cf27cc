"""What judges support, and the two layers as one check."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Protocol

from config.phrases import Phrase
from research.claims.agreement import Disagreement, disagreement

FIRST_LAYER = "rules"


@dataclass(frozen=True)
class Pair:
    claim: str
    passages: Sequence[str]
    context: Sequence[str] = ()
    """The titles and headings that the passages stand under."""
    calculated: Sequence[str] = ()


@dataclass(frozen=True)
class Judgement:
    supported: bool
    score: float
    """From 0 to 1. A supported claim has at least a half."""
    checker: str
    """`rules`, `words` or a model's name."""
    code: str = "supported"
    """Else `unsupported`, `other_language` or the code of a disagreement."""
    why: Phrase | None = None
    """Why the claim fails."""
    fell_back: Phrase | None = None
    """Why the checker that was asked did not judge it."""


class Checker(Protocol):
    @property
    def name(self) -> str: ...

    async def judge(self, key: str, pairs: Sequence[Pair]) -> list[Judgement]:
        """One judgement for each pair, in order. `key` names the work in the run's journal."""
        ...


async def check_claims(
    checker: Checker, key: str, pairs: Sequence[Pair], turn: asyncio.Lock | None = None
) -> list[Judgement]:
    """Both layers. The checker never sees a claim that failed the first, and so cannot save it.

    Batches that run side by side share a `turn`, or their threads would spend most of the time on the GIL.
    """
    async with turn or nullcontext():
        faults = [await asyncio.to_thread(first_layer, pair) for pair in pairs]
    sound = [pair for pair, fault in zip(pairs, faults, strict=True) if not fault]
    judged = iter(await checker.judge(key, sound))
    return [
        Judgement(False, 0.0, FIRST_LAYER, fault.code, fault.phrase) if fault else next(judged)
        for fault in faults
    ]


def first_layer(pair: Pair) -> Disagreement | None:
    return disagreement(pair.claim, pair.passages, context=pair.context, calculated=pair.calculated)
