"""The connection to the database: concurrent reads, and one writer that commits in groups."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import structlog
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from config.clock import Clock
from config.errors import FootnotesError
from config.phrases import say
from config.redaction import redact
from storage.engines import Backend, CommitInDoubt
from storage.migrations import furnish, is_up_to_date, migrate
from storage.transactions import FATAL_ERRORS, Reader, Transaction
from storage.wakeups import Wakeups

P = ParamSpec("P")
T = TypeVar("T")

LARGEST_GROUP = 32  # the first write of a group waits for the last, and so does the event loop

log = structlog.get_logger()


class StorageFailed(FootnotesError):
    code = "storage_failed"

    def __init__(self, cause: SQLAlchemyError) -> None:
        why = str(cause.orig if isinstance(cause, DBAPIError) else cause).partition("\n")[0]
        self.why = redact(why)
        wording = "cluster.commit_in_doubt" if isinstance(cause, CommitInDoubt) else "storage.failed"
        super().__init__(say(wording, why=self.why))
        self.__cause__ = cause


@dataclass
class _Write:
    apply: Callable[[Transaction], Any]
    done: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None
    announced: set[str] = field(default_factory=set)


class Database:
    def __init__(self, backend: Backend, clock: Clock) -> None:
        self._backend = backend
        self._clock = clock
        self._waiting: list[_Write] = []
        self._writer: asyncio.Task[None] | None = None
        self._reading: set[asyncio.Task[Any]] = set()
        self.is_shared = backend.is_shared
        """Processes on several machines may be using it."""
        self.wakeups = Wakeups()
        self.failure: StorageFailed | None = None
        """Why the latest commit failed, until one has stored something."""
        self.latest_outage: StorageFailed | None = None
        """The first failure of the latest series, which stays when that is over."""

    @classmethod
    @asynccontextmanager
    async def open(cls, location: Path | str, clock: Clock) -> AsyncIterator["Database"]:
        """Connect, and bring the schema up to date."""
        database = cls(Backend.at(location), clock)
        try:
            await database._prepare()
            async with database._backend.relaying(database.wakeups):
                yield database
        finally:
            if database._writer:
                await database._writer
            await asyncio.gather(*database._reading, return_exceptions=True)
            await database._backend.close()

    async def read(self, query: Callable[Concatenate[Reader, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`query` may be broken off at any statement and called again."""
        return await self._shielded(lambda to: query(Reader(to, self._clock.now()), *args, **kwargs))

    async def apart(
        self, change: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """A change that on PostgreSQL neither waits for the writers' turn nor holds them up.

        There each statement commits by itself and may be made twice, so it must carry its own check.
        On SQLite this is an ordinary write.
        """
        if not self.is_shared:
            return await self.write(change, *args, **kwargs)

        def apply(connection: Connection) -> T:
            transaction = Transaction(connection, self._clock.now())
            result = change(transaction, *args, **kwargs)
            self.wakeups.announce(transaction.announced)
            self._backend.tell(connection, transaction.announced)
            return result

        return await self._shielded(apply)

    async def write(
        self, change: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Apply `change` atomically, and return once it is on disk. If it raises, nothing is kept.

        Cancelling the caller does not cancel the write.
        """
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Write(lambda tx: change(tx, *args, **kwargs), done))
        if self._writer is None:
            self._writer = asyncio.create_task(self._drain())
        return await done

    async def scrub(self, *, at_any_size: bool = False) -> bool:
        """Take every trace of deleted rows out of the files. False if they are too large, busy or full."""
        try:
            return await self._backend.scrub(at_any_size)
        except SQLAlchemyError as error:
            log.warning("the database was not scrubbed", why=StorageFailed(error).why)
            return False

    async def _shielded(self, work: Callable[[Connection], T]) -> T:
        """Cancelled halfway, a query would cost the pool its connection."""
        reading = asyncio.create_task(self._worded(self._backend.reading(work)))
        self._reading.add(reading)
        reading.add_done_callback(self._forget)
        return await asyncio.shield(reading)

    def _forget(self, reading: asyncio.Task[Any]) -> None:
        self._reading.discard(reading)
        if not reading.cancelled():
            reading.exception()  # or asyncio would log the failure of a query that nobody waits for

    async def _prepare(self) -> None:
        if not (self.is_shared or await self._shielded(is_up_to_date)):
            await self._worded(self._backend.writing(furnish))
        if not await self._shielded(is_up_to_date):
            await self._worded(self._backend.connected(migrate))
        await self._worded(self._backend.prepare())

    @staticmethod
    async def _worded(work: Awaitable[T]) -> T:
        try:
            return await work
        except SQLAlchemyError as error:
            raise StorageFailed(error) from error

    async def _drain(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting[:LARGEST_GROUP], self._waiting[LARGEST_GROUP:]
            await self._commit(group)
        self._writer = None

    async def _commit(self, group: list[_Write]) -> None:
        failure = None
        try:
            if await self._backend.writing(lambda connection: self._apply(connection, group)):
                self._note(None)
        except SQLAlchemyError as error:
            self._note(failure := StorageFailed(error))
        for write in group:
            if write.done.cancelled():
                pass
            elif problem := failure or write.error:
                write.done.set_exception(problem)
            else:
                write.done.set_result(write.result)
            self.wakeups.announce(write.announced)

    def _note(self, failure: StorageFailed | None) -> None:
        if failure and not self.failure:
            log.error("the database takes no writes", why=failure.why)
            self.latest_outage = failure
        elif self.failure and not failure:
            log.info("the database takes writes again")
        self.failure = failure

    def _apply(self, connection: Connection, group: list[_Write]) -> set[str] | None:
        """What was announced, or None if there is nothing to commit."""
        is_alone = len(group) == 1  # then the transaction undoes it, which saves two round trips
        for write in group:
            transaction = Transaction(connection, self._clock.now())
            try:
                with nullcontext() if is_alone else transaction.all_or_nothing():
                    write.result = write.apply(transaction)
                write.announced = transaction.announced
            except FATAL_ERRORS:
                raise
            except SQLAlchemyError as error:
                write.error = StorageFailed(error)
            except Exception as error:  # noqa: BLE001 - handed to the caller of `write`
                write.error = error
        kept = [write.announced for write in group if write.error is None]
        return set().union(*kept) if kept else None
