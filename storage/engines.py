"""How each of the two databases is connected to, and how a writer takes its turn there."""

from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from config.errors import ConfigError
from config.phrases import say

_SQLITE_PRAGMAS = ("busy_timeout = 10000", "journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON")
_WRITERS_LOCK = 0x666F6F74


def open_engine(location: Path | str) -> AsyncEngine:
    """A path is a SQLite file, and a string is PostgreSQL's URL."""
    return _sqlite(location) if isinstance(location, Path) else _postgres(location)


def begin_writing(connection: Connection) -> None:
    """One writer at a time on either database, so that a check and its write cannot be parted."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")


def _sqlite(path: Path) -> AsyncEngine:
    engine = create_async_engine(
        URL.create("sqlite+aiosqlite", database=str(path)),
        connect_args={"isolation_level": None},  # the driver must not begin transactions for us
        pool_size=4,
        max_overflow=0,
        hide_parameters=True,
    )

    @event.listens_for(engine.sync_engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        cursor = connection.cursor()
        for pragma in _SQLITE_PRAGMAS:
            cursor.execute(f"PRAGMA {pragma}")
        cursor.close()

    return engine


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
