"""How each of the two databases is connected to, and how a writer takes its turn there."""

import asyncio
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

from sqlalchemy import URL, BigInteger, Column, Connection, Engine, Table, Text, create_engine, event, func
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from config.errors import ConfigError
from config.phrases import say
from storage.schema import Moment, metadata
from storage.wakeups import Wakeups

T = TypeVar("T")
Apply = Callable[[Connection], Collection[str] | None]
"""Makes changes, and returns their topics, or None if they are not to be kept."""

LOCK_WAIT_SECONDS = 10
FROZEN_AFTER_SECONDS = 6
QUICKLY_REWRITTEN_BYTES = 64 * 2**20
_SQLITE_PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")
_WRITERS_LOCK = 0x666F6F74

SERVER_NOW = func.timezone("UTC", func.clock_timestamp(), type_=Moment)
"""PostgreSQL's clock, on which all machines agree."""

last_commits = Table(
    "last_commits",
    metadata,
    Column("writer", Text, primary_key=True),
    Column("number", BigInteger, nullable=False),
    Column("at", Moment, nullable=False),
)


class CommitInDoubt(SQLAlchemyError):
    """The server went away during a commit, and has stayed away."""


def begin_writing(connection: Connection, *, briskly: bool = False) -> None:
    """One writer at a time on either database, so that a check and its write cannot be parted.

    PostgreSQL lets a brisk writer wait only so long, and throws it out if its process freezes.
    """
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        return
    limits = (
        f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s';"
        f"SET LOCAL idle_in_transaction_session_timeout = '{FROZEN_AFTER_SECONDS}s';"
    )
    lock = f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})"
    connection.exec_driver_sql(f"BEGIN ISOLATION LEVEL READ COMMITTED; {limits if briskly else ''} {lock}")


class Backend(ABC):
    is_shared = False

    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    @staticmethod
    def at(location: Path | str) -> "Backend":
        """A path is a SQLite file, and a string is PostgreSQL's URL."""
        if isinstance(location, Path):
            return _Sqlite(location)
        if not all(map(find_spec, ("psycopg", "procrastinate"))):
            raise ConfigError(say("storage.no_driver"))
        try:
            from storage.postgres.backend import Postgres
        except ImportError as error:  # psycopg without its C library
            raise ConfigError(say("storage.no_driver")) from error
        return Postgres(location)

    def prepare(self, connection: Connection) -> None:  # noqa: B027
        """Set up what this kind of database needs beside our tables."""

    def relaying(self, wakeups: Wakeups) -> AbstractAsyncContextManager[None]:
        """Pass on what other processes announce. SQLite cannot, so its listeners poll."""
        return nullcontext()

    def tell(self, connection: Connection, topics: Collection[str]) -> None:  # noqa: B027
        """Announce to other processes what was committed outside `writing`."""

    async def connected(self, work: Callable[[Connection], T]) -> T:
        async with self._engine.connect() as connection:
            return await connection.run_sync(work)

    @abstractmethod
    async def writing(self, apply: Apply) -> bool:
        """Call `apply` as the one writer, and commit if it says so. True shows that writing works."""

    async def scrub(self, at_any_size: bool) -> bool:
        """PostgreSQL's files are its own to clean, by vacuuming."""
        return True

    async def close(self) -> None:
        await self._engine.dispose()


class _Sqlite(Backend):
    """Only the lock and the commit can block, so only they leave the event loop.

    A statement takes microseconds; handing each to a thread and back takes a turn of a busy loop.
    """

    def __init__(self, path: Path) -> None:
        # With no isolation level, the driver begins no transaction behind our back.
        driver = {"isolation_level": None, "timeout": LOCK_WAIT_SECONDS}
        options = {"connect_args": driver, "max_overflow": 0, "hide_parameters": True}
        readers = create_async_engine(
            URL.create("sqlite+aiosqlite", database=str(path)), pool_size=3, **options
        )
        self._writer = create_engine(URL.create("sqlite", database=str(path)), pool_size=1, **options)
        self._blocking = ThreadPoolExecutor(1, thread_name_prefix="commit")
        for engine in (readers.sync_engine, self._writer):
            _set_pragmas_on(engine)
        super().__init__(readers)

    async def writing(self, apply: Apply) -> bool:
        in_thread = partial(asyncio.get_running_loop().run_in_executor, self._blocking)
        with self._writer.connect() as connection:
            await in_thread(begin_writing, connection)
            changes_before = _changes(connection)
            if apply(connection) is None:
                return False
            await in_thread(connection.commit)
            return _changes(connection) > changes_before  # even a full disk takes an empty commit

    async def scrub(self, at_any_size: bool) -> bool:
        """`secure_delete` zeroes a deleted row, and not the copies left where it was moved from.

        Only rewriting the file removes those, and writers wait meanwhile. Old pages then go with the log.
        """

        def rewrite(connection: Connection) -> bool:
            run = connection.exec_driver_sql
            size = run("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").scalar_one()
            if is_rewritten := at_any_size or size <= QUICKLY_REWRITTEN_BYTES:
                run("VACUUM")
            run("PRAGMA busy_timeout = 1000")  # writers also wait while this waits for readers
            try:
                return not run("PRAGMA wal_checkpoint(TRUNCATE)").one().busy and bool(is_rewritten)
            finally:
                run(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")

        return await self.connected(rewrite)

    async def close(self) -> None:
        self._blocking.shutdown()
        self._writer.dispose()
        await super().close()


def _changes(connection: Connection) -> int:
    return cast(sqlite3.Connection, connection.connection.driver_connection).total_changes


def _set_pragmas_on(engine: Engine) -> None:
    @event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        cursor = connection.cursor()
        for pragma in _SQLITE_PRAGMAS:
            cursor.execute(f"PRAGMA {pragma}")
        cursor.close()
