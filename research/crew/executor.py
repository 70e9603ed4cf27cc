"""Choosing a task's evidence among the passages that rank best for it."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from config.phrases import say
from research.bench.offload import Offload
from research.brief import Brief
from research.crew.counsel import Counsel
from research.crew.sums import worked_out
from research.evidence.asking import Question
from research.evidence.pool import Pool
from research.evidence.quotes import Quote, as_passages, candidates, named
from research.models import ModelFailed, Passage

MOST_CHOSEN = 6

_CANDIDATES = 14
_MOST_SUMS = 3


class Selection(BaseModel):
    passages: list[int]
    calculations: list[str] = []


@dataclass(frozen=True)
class Choice:
    seen: tuple[Quote, ...] = ()
    chosen: tuple[Quote, ...] = ()
    has_failed: bool = False


@dataclass(frozen=True)
class Executor:
    brief: Brief
    counsel: Counsel
    offload: Offload
    turns: asyncio.Semaphore

    async def choose(
        self, key: str, wanted: Sequence[Question], pool: Pool, seen: Collection[Quote], feedback: str
    ) -> Choice:
        """`wanted` is the task's question, and then other wordings of it. What was `seen` is left out."""
        offered = await self.counsel.steps.once(
            f"{key}/offered",
            tuple[Quote, ...],
            lambda: self.offload(candidates, pool, wanted, seen, _CANDIDATES),
        )
        best = offered[:MOST_CHOSEN]
        if not (offered and self.counsel.has("executor")):
            return Choice(best, best)
        task = (
            f"{self.brief.as_asked}\nTask: {wanted[0].text}\nGive the ids of up to {MOST_CHOSEN} "
            "passages that help to answer the task, best first, or none. If it needs arithmetic on their "
            "figures, give each calculation as a bare expression."
        )
        remark = [Passage("missing so far", "", feedback)] if feedback else []
        async with self.turns:
            answer = await self.counsel.consult(
                key, "executor", task, [*remark, *as_passages(offered)], Selection
            )
        if isinstance(answer, ModelFailed):
            self.counsel.do_without(answer.detail, say("crew.chosen_by_rules"))
            return Choice(best, best, has_failed=True)
        chosen = named(answer.value.passages, offered, answer.shown)[:MOST_CHOSEN]
        asked = self.brief.spec.question
        sums = (worked_out(each, chosen, asked) for each in answer.value.calculations[:_MOST_SUMS])
        return Choice(offered[: len(answer.shown) - len(remark)], (*chosen, *filter(None, sums)))
