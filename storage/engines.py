"""How each of the two databases is connected to, and how a writer takes its turn there."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from config.errors import ConfigError
from config.phrases import say

T = TypeVar("T")

LOCK_WAIT_SECONDS = 10
QUICKLY_REWRITTEN_BYTES = 64 * 2**20
_SQLITE_PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")
_WRITERS_LOCK = 0x666F6F74


def begin_writing(connection: Connection) -> None:
    """One writer at a time on either database, so that a check and its write cannot be parted."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        patience = f"set_config('lock_timeout', '{LOCK_WAIT_SECONDS}s', true)"
        connection.exec_driver_sql(f"SELECT {patience}, pg_advisory_xact_lock({_WRITERS_LOCK})")


class Backend:
    def __init__(self, engine: AsyncEngine) -> None:
        self._engine = engine

    @staticmethod
    def at(location: Path | str) -> "Backend":
        """A path is a SQLite file, and a string is PostgreSQL's URL."""
        return _Sqlite(location) if isinstance(location, Path) else Backend(_postgres(location))

    async def connected(self, work: Callable[[Connection], T]) -> T:
        async with self._engine.connect() as connection:
            return await connection.run_sync(work)

    async def writing(self, apply: Callable[[Connection], bool]) -> bool:
        """Call `apply` as the one writer, and commit if it says so. True shows that writing works."""

        def transact(connection: Connection) -> bool:
            begin_writing(connection)
            if is_wanted := apply(connection):
                connection.commit()
            return is_wanted

        return await self.connected(transact)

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

    async def writing(self, apply: Callable[[Connection], bool]) -> bool:
        in_thread = partial(asyncio.get_running_loop().run_in_executor, self._blocking)
        with self._writer.connect() as connection:
            await in_thread(begin_writing, connection)
            changes_before = _changes(connection)
            if not apply(connection):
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


def _postgres(text: str) -> AsyncEngine:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError) as error:
        raise ConfigError(say("storage.bad_url")) from error
    if not url.drivername.startswith("postgres"):
        raise ConfigError(say("storage.bad_url"))
    try:
        url = url.set(drivername="postgresql+psycopg")
        return create_async_engine(url, pool_pre_ping=True, hide_parameters=True)
    except ImportError as error:
        raise ConfigError(say("storage.no_driver")) from error
