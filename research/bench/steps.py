"""Journalled steps, and the running time that they add up to across restarts."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from datetime import date
from typing import Any, TypeVar

from config.clock import Clock
from config.phrases import Phrase, say
from research.reporting.runlog import Setback, Stage
from storage.runs.journal import Journal

T = TypeVar("T")
U = TypeVar("U")

TASKS_AT_ONCE = 4

_LOOK_EVERY_SECONDS = 1


class Steps:
    """Each step stores the running time at its end, so a resumed run counts on without its downtime."""

    def __init__(self, journal: Journal, clock: Clock, limit_seconds: int) -> None:
        """A limit of 0 is none."""
        self._limit = limit_seconds
        self._journal = journal
        self._clock = clock
        self._zero = clock.monotonic()
        self._stage_began = 0.0
        self._latest = 0.0
        self._stage = ""
        self._source_count = 0
        self._workers: set[tuple[str, str]] = set()
        self.setbacks: list[Setback] = []
        """Those of the stage that is under way."""
        self.stages: list[Stage] = []

    @property
    def seconds(self) -> float:
        return self._clock.monotonic() - self._zero

    @property
    def today(self) -> date:
        return self._clock.now().date()

    @property
    def overtime(self) -> Phrase:
        return say("research.time_limit", limit=self._limit, over=round(self.seconds - self._limit, 1))

    def add(self, seconds: float) -> None:
        """Running time that was spent elsewhere, as by children."""
        self._zero -= seconds

    async def once(self, key: str, shape: type[T], work: Callable[[], Awaitable[T]]) -> T:
        async def timed() -> tuple[T, float]:
            return await work(), self.seconds

        stored: type[tuple[T, float]] = tuple[shape, float]  # type: ignore[valid-type]
        result, seconds = await self._journal.step(key, stored, timed)
        self._zero -= max(0, seconds - self.seconds)
        self._latest = max(self._latest, seconds)
        return result

    async def begin(self, stage: str, source_count: int | None = None) -> None:
        self._stage = stage
        await self.count(self._source_count if source_count is None else source_count)

    async def count(self, source_count: int) -> None:
        self._source_count = source_count
        await self._journal.progress(self._stage, source_count)

    def note_worker(self, role: str, model: str) -> None:
        self._workers.add((role, model))

    def note_setback(self, setback: Setback) -> None:
        if setback not in self.setbacks:
            self.setbacks.append(setback)

    def end(self, verdict: Phrase | None = None) -> None:
        seconds, workers = self._latest - self._stage_began, tuple(sorted(self._workers))
        self.stages.append(Stage(self._stage, seconds, workers, verdict, tuple(self.setbacks)))
        self._stage_began, self._workers, self.setbacks = self._latest, set(), []

    def go_on_from(self, stages: Iterable[Stage]) -> None:
        """After a step with stages inside it, which a resumed run does not pass again."""
        self.stages, self._stage_began = list(stages), self._latest

    async def in_time(self, work: Coroutine[Any, Any, T], share: float = 1) -> T | None:
        """None if the running time reached the limit first, or the work had used its `share` of the limit."""
        if self.is_late:
            work.close()
            return None
        working = asyncio.ensure_future(work)
        waiting = asyncio.ensure_future(self._until(min(self._limit, self.seconds + share * self._limit)))
        try:
            await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await stop([working, waiting])
        return None if working.cancelled() else working.result()

    @property
    def is_late(self) -> bool:
        return 0 < self._limit <= self.seconds

    async def _until(self, seconds: float) -> None:
        while not self._limit or self.seconds < seconds:
            await self._clock.sleep(_LOOK_EVERY_SECONDS)


async def together(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like a task group, but the first error comes out as itself, so that `Superseded` is recognised."""
    tasks = [asyncio.ensure_future(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        await stop(tasks)


async def both(one: Awaitable[T], other: Awaitable[U]) -> tuple[T, U]:
    work: list[Awaitable[Any]] = [one, other]
    first, second = await together(work)
    return first, second


async def stop(tasks: Iterable[asyncio.Future[Any]]) -> None:
    tasks = list(tasks)
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
