"""A job's view of its run: steps that are done once, paid calls, files, decisions and progress."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from typing import Any, Protocol, TypeVar

from pydantic import TypeAdapter
from sqlalchemy import bindparam, select

from config.errors import Conflict
from config.ids import RunId
from config.phrases import say
from config.threads import in_a_thread_if_large
from storage.database import Database, StorageFailed
from storage.runs import events, files, gates, life, queries
from storage.runs.model import Outcome, Run
from storage.runs.tables import steps
from storage.spending import ledger
from storage.spending.ledger import CallId
from storage.spending.meter import reserved
from storage.spending.model import Charge, Kind, Totals, Used
from storage.transactions import Reader, Transaction

T = TypeVar("T")

_RETRY_SECONDS = 1
# A step's row, fenced in the statement that stores it. The lock waits for a claim that is being committed.
_IF_HELD = life.HELD.add_columns(
    *(bindparam(each.name, type_=each.type) for each in steps.columns if each is not steps.c.run_id)
).with_for_update(read=True)


class Journal:
    """Every write raises `Superseded` once the run is cancelled or claimed again. Let it through."""

    def __init__(self, database: Database, run: Run, done: dict[str, bytes]) -> None:
        self._database = database
        self._done = done
        self._shown = (run.stage, run.source_count, run.facts)
        self._paid_calls: set[asyncio.Task[Any]] = set()
        self.run = run

    @classmethod
    async def open(cls, database: Database, run: Run) -> "Journal":
        return cls(database, run, await database.read(finished_steps, run.id))

    async def step(self, key: str, shape: type[T], work: Callable[[], Awaitable[T]]) -> T:
        """The result stored under `key`, or else that of `work`, once it is stored.

        A key names what the step is about (task, round, URL), never the order in which things arrived.
        """
        if key in self._done:
            return _unpacked(shape, self._done[key])
        result = await work()
        packed = _packed(shape, result)

        def store(tx: Transaction) -> None:
            tx.insert_if_new_from(
                steps, _IF_HELD, run=self.run.id, claim=self.run.epoch, **_step(tx, key, packed)
            )
            life.note_progress(tx, self.run)

        await self._database.apart(store)
        self._done[key] = packed
        return result

    async def shared_step(self, key: str, shape: type[T], work: Callable[[], Awaitable[T]]) -> T:
        """A step of a parent and all its children. If two do it at once, both get the first result."""
        scope = RunId(self.run.budget_scope)
        if stored := await self._database.read(_step_result, scope, key):
            return _unpacked(shape, stored)
        packed = _packed(shape, await work())

        def store(tx: Transaction) -> bytes:
            life.note_progress(tx, self.run)
            _store_step(tx, scope, key, packed)
            return _step_result(tx, scope, key) or packed

        return _unpacked(shape, await self._database.write(store))

    async def metered(
        self, key: str, shape: type[T], charge: Charge, call: Callable[[], Awaitable[tuple[T, Used]]]
    ) -> T:
        """A step that counts against the budgets. See `Meter`."""
        if key in self._done:
            return _unpacked(shape, self._done[key])

        def reserve(tx: Transaction) -> CallId | None:
            life.note_progress(tx, self.run, fruitful=False)
            return ledger.reserve(tx, charge, self.run, self.run.snapshot.get("person", str(self.run.asker)))

        async def call_and_record(call_id: CallId) -> T:
            result, used = await call()
            packed = _packed(shape, result)
            if not await self._keep_answer(call_id, used, key, packed):
                raise life.Superseded(self.run.id)
            self._done[key] = packed
            return result

        call_id = await reserved(self._database, reserve)
        if not charge.is_paid:
            try:
                return await call_and_record(call_id)
            except asyncio.CancelledError:
                await self._database.write(ledger.withdraw, call_id)
                raise
        # A paid call outlives a job that is stopped, so that what it bought can still be recorded.
        task = asyncio.create_task(call_and_record(call_id))
        self._paid_calls.add(task)
        task.add_done_callback(self._paid_calls.discard)
        return await asyncio.shield(task)

    async def close(self, grace_seconds: float) -> None:
        """Give paid calls that are under way this long to finish, and then drop them."""
        if self._paid_calls and grace_seconds:
            await asyncio.wait(self._paid_calls, timeout=grace_seconds)
        for task in self._paid_calls:
            task.cancel()
        await asyncio.gather(*self._paid_calls, return_exceptions=True)

    async def spent(self, kind: Kind) -> Totals:
        return await self._database.read(ledger.totals, ledger.of_run(self.run), ledger.calls.c.kind == kind)

    async def decision(self, gate_key: str) -> gates.Decision | None:
        """What a person decided at this gate. With None, the job returns the `Gate`."""
        return await self._database.read(gates.decision, self.run.id, gate_key)

    async def children(self) -> list[Run]:
        """In the order in which they were delegated. A parent is claimed again once all have ended."""
        return await self._database.read(queries.children, self.run.id)

    async def keep(self, name: str, content: bytes) -> None:
        packed = await in_a_thread_if_large(len(content), files.pack, content)

        def store(tx: Transaction) -> None:
            life.note_progress(tx, self.run, fruitful=False)
            files.keep(tx, self.run.id, name, packed)

        await self._database.write(store)

    async def read(self, name: str, *, of: RunId | None = None) -> bytes | None:
        """A file of this run, or of another: its parent, its child, or the one that it follows."""
        return await self._database.read(files.read, of or self.run.id, name)

    async def progress(self, stage: str, source_count: int, **facts: int) -> None:
        """Show where the job is. `stage` has its wording in the catalogue's `stage` area."""
        if (stage, source_count, facts) == self._shown:
            return
        self._shown = (stage, source_count, facts)

        def store(tx: Transaction) -> None:
            # A resumed job passes its stages again, which is no proof that it can get further.
            life.note_progress(
                tx, self.run, fruitful=False, stage=stage, source_count=source_count, facts=facts
            )
            events.record(tx, self.run.id, "progress", stage=stage, sources=source_count, **facts)

        await self._database.write(store)

    async def still_working(self) -> None:
        """Progress that is no step, such as a model's tokens arriving. Call it every few seconds at most."""
        await self._database.write(life.note_progress, self.run, fruitful=False)

    async def _keep_answer(self, call_id: CallId, used: Used, key: str, packed: bytes) -> bool:
        """Hold on to it until the database takes it. Lost, it would have to be paid for again."""
        while True:
            with suppress(StorageFailed):
                return await self._database.write(self._record, call_id, used, key, packed)
            await asyncio.sleep(_RETRY_SECONDS)

    def _record(self, tx: Transaction, call_id: CallId, used: Used, key: str, packed: bytes) -> bool:
        ledger.settle(tx, call_id, used, self.run)
        try:
            life.note_progress(tx, self.run)
        except life.Superseded:
            return False
        _store_step(tx, self.run.id, key, packed)
        return True


class Job(Protocol):
    async def __call__(self, journal: Journal, /) -> Outcome:
        """Take the run to its end, to a gate, or to its children. A job never sets a status."""


def finished_steps(reader: Reader, run_id: RunId) -> dict[str, bytes]:
    done = {}
    for row in reader.all(select(steps).where(steps.c.run_id == run_id)):
        if row.digest != _digest(row.key, row.result):
            raise Conflict(say("storage.journal_damaged", run=run_id), code="journal_damaged")
        done[row.key] = row.result
    return done


def _store_step(tx: Transaction, run_id: RunId, key: str, packed: bytes) -> None:
    tx.insert_if_new(steps, run_id=run_id, **_step(tx, key, packed))


def _step(tx: Transaction, key: str, packed: bytes) -> dict[str, object]:
    return {"key": key, "result": packed, "digest": _digest(key, packed), "finished_at": tx.now}


def _step_result(reader: Reader, run_id: RunId, key: str) -> bytes | None:
    result: bytes | None = reader.value(
        select(steps.c.result).where(steps.c.run_id == run_id, steps.c.key == key)
    )
    return result


def _digest(key: str, packed: bytes) -> str:
    return hashlib.sha256(key.encode() + packed).hexdigest()


def _packed(shape: type[T], result: T) -> bytes:
    return files.pack(_adapter(shape).dump_json(result))  # type: ignore[arg-type]


def _unpacked(shape: type[T], packed: bytes) -> T:
    result: T = _adapter(shape).validate_json(files.unpack(packed))  # type: ignore[arg-type]
    return result


@cache
def _adapter(shape: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
