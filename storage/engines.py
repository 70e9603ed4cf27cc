"""What the two databases have in common: how one is connected to, and how a writer takes its turn."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import BigInteger, Column, Connection, Table, Text, func
from sqlalchemy.exc import SQLAlchemyError

from config.errors import ConfigError
from config.phrases import say
from storage.schema import Moment, metadata
from storage.wakeups import Wakeups

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncEngine

T = TypeVar("T")
Apply = Callable[[Connection], Collection[str] | None]
"""Makes changes, and returns their topics, or None if they are not to be kept."""

LOCK_WAIT_SECONDS = 10
FROZEN_AFTER_SECONDS = 6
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
    _engine: "AsyncEngine"

    @staticmethod
    def at(location: Path | str) -> "Backend":
        """A path is a SQLite file, and a string is PostgreSQL's URL."""
        if isinstance(location, Path):
            from storage.sqlite import Sqlite

            return Sqlite(location)
        if not all(map(find_spec, ("psycopg", "procrastinate"))):
            raise ConfigError(say("storage.no_driver"))
        try:
            from storage.postgres.backend import Postgres
        except ImportError as error:  # psycopg without its C library
            raise ConfigError(say("storage.no_driver")) from error
        return Postgres(location)

    async def prepare(self) -> None:  # noqa: B027
        """Set up what this kind of database needs beside our tables."""

    def relaying(self, wakeups: Wakeups) -> AbstractAsyncContextManager[None]:
        """Pass on what other processes announce. SQLite cannot, so its listeners poll."""
        return nullcontext()

    def tell(self, connection: Connection, topics: Collection[str]) -> None:  # noqa: B027
        """Announce to other processes what was committed outside `writing`."""

    async def connected(self, work: Callable[[Connection], T]) -> T:
        async with self._engine.connect() as connection:
            return await connection.run_sync(work)

    async def reading(self, work: Callable[[Connection], T]) -> T:
        """`work` may be broken off and called again."""
        return await self.connected(work)

    @abstractmethod
    async def writing(self, apply: Apply) -> bool:
        """Call `apply` as the one writer, and commit if it says so. True shows that writing works."""

    async def scrub(self, at_any_size: bool) -> bool:
        """PostgreSQL's files are its own to clean, by vacuuming."""
        return True

    async def close(self) -> None:
        await self._engine.dispose()
