"""Reading and writing a file that one machine's processes share.

Most statements take microseconds, while each trip to a thread waits for a turn of a busy event loop. So
only what can take long leaves the loop: a commit, a wait for the lock, and a read that proves heavy.
"""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import OperationalError

from storage.engines import LOCK_WAIT_SECONDS, Apply, Backend, begin_writing

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncEngine

T = TypeVar("T")

QUICKLY_REWRITTEN_BYTES = 64 * 2**20
_PRAGMAS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON")
_STEPS_BETWEEN_LOOKS, _MOST_LOOKS = 1000, 20  # of SQLite's virtual machine: about a millisecond in all


class Sqlite(Backend):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer = self._impatient_engine()
        self._quick = self._impatient_engine()
        self._blocking = ThreadPoolExecutor(1, thread_name_prefix="commit")

    @cached_property
    def _engine(self) -> "AsyncEngine":  # type: ignore[override]
        from sqlalchemy.ext.asyncio import create_async_engine  # brings the ORM with it

        url = URL.create("sqlite+aiosqlite", database=str(self._path))
        engine = create_async_engine(url, pool_size=3, **_options())
        event.listen(engine.sync_engine, "connect", _set_pragmas)
        return engine

    async def reading(self, work: Callable[[Connection], T]) -> T:
        """A read that has to wait, or takes many steps, is broken off and begun again through aiosqlite."""
        looks = count(1)
        try:
            with self._quick.connect() as connection:
                _driver(connection).set_progress_handler(
                    lambda: next(looks) > _MOST_LOOKS, _STEPS_BETWEEN_LOOKS
                )
                try:
                    return work(connection)
                finally:
                    _driver(connection).set_progress_handler(None, 0)
        except OperationalError:
            return await self.connected(work)

    async def writing(self, apply: Apply) -> bool:
        in_thread = partial(asyncio.get_running_loop().run_in_executor, self._blocking)
        with self._writer.connect() as connection:
            try:
                begin_writing(connection)
            except OperationalError:
                await in_thread(_wait_to_write, connection)
            changes_before = _driver(connection).total_changes
            if apply(connection) is None:
                return False
            await in_thread(connection.commit)
            # Even a full disk takes an empty commit.
            return _driver(connection).total_changes > changes_before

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
        self._quick.dispose()
        if "_engine" in vars(self):
            await self._engine.dispose()

    def _impatient_engine(self) -> Engine:
        engine = create_engine(URL.create("sqlite", database=str(self._path)), pool_size=1, **_options())

        @event.listens_for(engine, "connect")
        def configure(connection: sqlite3.Connection, record: object) -> None:
            _set_pragmas(connection, record)
            connection.execute("PRAGMA busy_timeout = 0")

        return engine


def _options() -> dict[str, Any]:
    # With no isolation level, the driver begins no transaction behind our back.
    driver = {"isolation_level": None, "timeout": LOCK_WAIT_SECONDS}
    return {"connect_args": driver, "max_overflow": 0, "hide_parameters": True}


def _wait_to_write(connection: Connection) -> None:
    connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")
    try:
        begin_writing(connection)
    finally:
        connection.exec_driver_sql("PRAGMA busy_timeout = 0")


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _set_pragmas(connection: Any, _record: object) -> None:
    cursor = connection.cursor()
    for pragma in _PRAGMAS:
        cursor.execute(f"PRAGMA {pragma}")
    cursor.close()
