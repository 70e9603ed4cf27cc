"""Reading and writing on a server that other processes share, and that can go away at any moment.

Every round trip of a write is made while all other writers wait, so the first and the last are packed full.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

import structlog
from psycopg import sql
from sqlalchemy import Connection, select
from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.ext.asyncio import create_async_engine

from config.ids import random_code
from storage.engines import Apply, Backend, CommitInDoubt, begin_writing, last_commits
from storage.postgres import dispatch_schema, notices
from storage.postgres.address import url_of
from storage.wakeups import Wakeups

T = TypeVar("T")

CONNECTIONS = 5
DOUBT_SECONDS = 60
_ASK_AGAIN_SECONDS = 0.25

_COMMIT = sql.SQL(
    "INSERT INTO last_commits VALUES ({writer}, {number}, timezone('UTC', now()))"
    " ON CONFLICT (writer) DO UPDATE SET number = excluded.number, at = excluded.at; {notices} COMMIT"
)
_FORGET_OLD_WRITERS = "DELETE FROM last_commits WHERE at < timezone('UTC', now()) - interval '1 day'"

log = structlog.get_logger()


class Postgres(Backend):
    is_shared = True

    def __init__(self, location: str) -> None:
        self._location = location
        self._name = random_code(12)
        self._commits = 0
        # A read then costs one round trip, and a transaction is begun only by `begin_writing`.
        options = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True}
        self._engine = create_async_engine(url_of(location), pool_size=CONNECTIONS, max_overflow=0, **options)

    async def prepare(self) -> None:
        await self.connected(dispatch_schema.install)
        await self.connected(lambda connection: connection.exec_driver_sql(_FORGET_OLD_WRITERS))

    @asynccontextmanager
    async def relaying(self, wakeups: Wakeups) -> AsyncIterator[None]:
        hearing = asyncio.create_task(notices.hear(self._location, wakeups, but_from=self._name))
        try:
            yield
        finally:
            hearing.cancel()
            await asyncio.wait([hearing])

    def tell(self, connection: Connection, topics: Collection[str]) -> None:
        if told := notices.telling(topics, self._name).as_string():
            connection.exec_driver_sql(told, execution_options={"no_parameters": True})

    async def connected(self, work: Callable[[Connection], T]) -> T:
        """Tries again on a new connection, since those in the pool may be from before a restart."""
        try:
            return await super().connected(work)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
        return await super().connected(work)

    async def writing(self, apply: Apply) -> bool:
        self._commits += 1
        is_applied = is_committing = False

        def transact(connection: Connection) -> bool:
            nonlocal is_applied, is_committing
            begin_writing(connection, briskly=True)
            is_applied = True
            if (topics := apply(connection)) is None:
                return False
            is_committing = True
            connection.exec_driver_sql(self._commit(topics), execution_options={"no_parameters": True})
            return True

        try:
            return await super().connected(transact)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
            if not is_applied:
                return await self.writing(apply)  # the pool is empty now, so this is tried once
            if is_committing and await self._went_through(error):
                return True
            raise

    def _commit(self, topics: Collection[str]) -> str:
        told = notices.telling(topics, self._name)
        return _COMMIT.format(writer=self._name, number=self._commits, notices=told).as_string()

    async def _went_through(self, lost: DBAPIError) -> bool:
        """The answer to a commit was lost. Each commit stores its own number, so the database can tell."""

        def ask(connection: Connection) -> bool:
            begin_writing(connection, briskly=True)  # which waits until that transaction is over
            latest = select(last_commits.c.number).where(last_commits.c.writer == self._name)
            return bool(connection.scalar(latest) == self._commits)

        log.warning("a commit was not answered: asking whether it went through")
        deadline = time.monotonic() + DOUBT_SECONDS
        while time.monotonic() < deadline:
            with suppress(SQLAlchemyError):
                return await self.connected(ask)
            await asyncio.sleep(_ASK_AGAIN_SECONDS)
        raise CommitInDoubt(str(lost.orig))
