"""A job's view of its run: steps that are done once, files, and progress."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, Protocol, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import select

from config.ids import RunId
from storage.database import Database
from storage.runs import events, files, life
from storage.runs.model import Ending, Run
from storage.runs.tables import steps
from storage.transactions import Reader, Transaction

T = TypeVar("T")


class Journal:
    """Every write raises `Superseded` once the run is cancelled or claimed again. Let it through."""

    def __init__(self, database: Database, run: Run, done: dict[str, bytes]) -> None:
        self._database = database
        self._done = done
        self._shown = (run.stage, run.source_count)
        self.run = run

    @classmethod
    async def open(cls, database: Database, run: Run) -> "Journal":
        return cls(database, run, await database.read(_finished_steps, run.id))

    async def step(self, key: str, shape: type[T], work: Callable[[], Awaitable[T]]) -> T:
        """The result stored under `key`, or else that of `work`, once it is stored.

        A key names what the step is about (task, round, URL), never the order in which things arrived.
        """
        adapter = _adapter(shape)  # type: ignore[arg-type]
        if key in self._done:
            stored: T = adapter.validate_json(files.unpack(self._done[key]))
            return stored
        result = await work()
        packed = files.pack(adapter.dump_json(result))

        def store(tx: Transaction) -> None:
            life.note_progress(tx, self.run)
            tx.insert(steps, run_id=self.run.id, key=key, result=packed, finished_at=tx.now)

        await self._database.write(store)
        self._done[key] = packed
        return result

    async def keep(self, name: str, content: bytes) -> None:
        packed = await asyncio.to_thread(files.pack, content)

        def store(tx: Transaction) -> None:
            life.note_progress(tx, self.run, fruitful=False)
            files.keep(tx, self.run.id, name, packed)

        await self._database.write(store)

    async def read(self, name: str, *, of: RunId | None = None) -> bytes | None:
        """A file of this run, or of the one that it follows."""
        return await self._database.read(files.read, of or self.run.id, name)

    async def progress(self, stage: str, source_count: int) -> None:
        """Show where the job is. `stage` has its wording in the catalogue's `stage` area."""
        if (stage, source_count) == self._shown:
            return
        self._shown = (stage, source_count)

        def store(tx: Transaction) -> None:
            # A resumed job passes its stages again, which is no proof that it can get further.
            life.note_progress(tx, self.run, fruitful=False, stage=stage, source_count=source_count)
            events.record(tx, self.run.id, "progress", stage=stage, sources=source_count)

        await self._database.write(store)


class Job(Protocol):
    async def __call__(self, journal: Journal, /) -> Ending:
        """Take the run to its end. A job never sets a status."""


@cache
def _adapter(shape: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _finished_steps(reader: Reader, run_id: RunId) -> dict[str, bytes]:
    query = select(steps.c.key, steps.c.result).where(steps.c.run_id == run_id)
    return {row.key: row.result for row in reader.all(query)}
