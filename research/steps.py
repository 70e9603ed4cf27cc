"""Journalled steps, and the running time that they add up to across restarts."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

from config.clock import Clock
from config.phrases import Phrase
from research.runlog import Stage
from storage.runs.journal import Journal

T = TypeVar("T")

_LOOK_EVERY_SECONDS = 1


class Steps:
    """Each step stores the running time at its end, so a resumed run counts on without its downtime."""

    def __init__(self, journal: Journal, clock: Clock) -> None:
        self._journal = journal
        self._clock = clock
        self._zero = clock.monotonic()
        self._stage_began = 0.0
        self._latest = 0.0
        self._stage = ""
        self.stages: list[Stage] = []

    @property
    def seconds(self) -> float:
        return self._clock.monotonic() - self._zero

    async def once(self, key: str, shape: type[T], work: Callable[[], Awaitable[T]]) -> T:
        async def timed() -> tuple[T, float]:
            return await work(), self.seconds

        stored: type[tuple[T, float]] = tuple[shape, float]  # type: ignore[valid-type]
        result, seconds = await self._journal.step(key, stored, timed)
        self._zero -= max(0, seconds - self.seconds)
        self._latest = max(self._latest, seconds)
        return result

    async def begin(self, stage: str, source_count: int) -> None:
        self._stage = stage
        await self._journal.progress(stage, source_count)

    async def count(self, source_count: int) -> None:
        await self._journal.progress(self._stage, source_count)

    def end(self, verdict: Phrase | None = None) -> None:
        self.stages.append(Stage(self._stage, self._latest - self._stage_began, verdict=verdict))
        self._stage_began = self._latest

    def go_on_from(self, stages: Iterable[Stage]) -> None:
        """After a step with stages inside it, which a resumed run does not pass again."""
        self.stages, self._stage_began = list(stages), self._latest

    async def within(self, limit: float, work: Coroutine[Any, Any, None]) -> bool:
        """False if the running time reached the limit first, and the work was stopped. 0 is no limit."""
        working = asyncio.ensure_future(work)
        waiting = asyncio.ensure_future(self._until(limit))
        try:
            await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await stop([working, waiting])
        if not working.cancelled():
            working.result()
        return not working.cancelled()

    async def _until(self, limit: float) -> None:
        while not limit or self.seconds < limit:
            await self._clock.sleep(_LOOK_EVERY_SECONDS)


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like a task group, but the first error comes out as itself, so that `Superseded` is recognised."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await stop(tasks)


async def stop(tasks: Iterable[asyncio.Future[Any]]) -> None:
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
