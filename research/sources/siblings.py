"""The children of one run read each source once between them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from config.ids import RunId
from research.reporting.runlog import Reading
from research.sources.kept import KeptSources
from storage.runs.journal import Journal

Turns = WeakValueDictionary[tuple[str, str], asyncio.Lock]


@dataclass(frozen=True)
class Siblings:
    journal: Journal
    kept: KeptSources
    turns: Turns
    """The process's, so that two who come to a page at the same moment do not both fetch it."""

    async def read_once(self, key: str, read: Callable[[], Awaitable[Reading]]) -> Reading:
        """`read` keeps the text. Each child ends with a copy of its own, which its footnotes point into."""
        run = self.journal.run

        async def read_for_all() -> tuple[Reading, RunId]:
            return await read(), run.id

        async with self.turns.setdefault((run.budget_scope, key), asyncio.Lock()):
            reading, reader = await self.journal.shared_step(
                f"shared/{key}", tuple[Reading, RunId], read_for_all
            )
        if reader != run.id and reading.ok and (document := await self.kept.load(reading, of=reader)):
            await self.kept.keep(reading, document)
        return reading
