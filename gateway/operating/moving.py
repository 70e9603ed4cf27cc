"""Moving an installation from SQLite to PostgreSQL. The SQLite file is only read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Connection, NullPool, create_engine, select
from sqlalchemy.exc import SQLAlchemyError

from config.errors import Conflict, FootnotesError, Invalid
from config.loading import Configuration
from config.phrases import say
from gateway.home import as_the_gateway
from gateway.operating.backup import DATABASE, OWN_FILES
from gateway.operating.restore import require_idle
from research.libraries.tables import origins
from storage import copying
from storage.database import StorageFailed
from storage.migrations import migrate


@dataclass(frozen=True)
class Moved:
    source: Path
    rows: dict[str, int]
    """For each table."""
    to_carry: tuple[str, ...]
    """What is not in the database, and is needed on every machine."""
    library_paths: tuple[str, ...]
    """The files and folders that a library's refresh reads again."""


async def move(configuration: Configuration) -> Moved:
    home, file = configuration.home, configuration.home / DATABASE
    if isinstance(url := configuration.database_location, Path):
        raise Invalid(say("moving.no_target"))
    if not file.is_file():
        raise Conflict(say("moving.no_source", file=str(file)), code="no_source")
    require_idle(home)
    try:
        with (
            as_the_gateway(home),
            closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as original,
        ):
            version = _version_of(original)

            def require_unchanged() -> None:
                if _version_of(original) != version:
                    raise Conflict(say("moving.source_changed"), code="in_use")

            with _up_to_date_copy(original, home) as source:
                rows = await copying.copy(source, url, require_unchanged)
                return Moved(file, rows, _to_carry(configuration), _library_paths(source))
    except SQLAlchemyError as error:
        raise FootnotesError(say("moving.failed", why=StorageFailed(error).why)) from error
    except (OSError, sqlite3.Error) as error:
        raise FootnotesError(say("moving.unreadable", file=str(file), why=str(error))) from error


def _version_of(database: sqlite3.Connection) -> int:
    """It changes whenever another connection commits."""
    return int(database.execute("PRAGMA data_version").fetchone()[0])


@contextmanager
def _up_to_date_copy(original: sqlite3.Connection, home: Path) -> Iterator[Connection]:
    """An earlier release's schema is migrated in the copy, so the original still serves that release."""
    with TemporaryDirectory(prefix="moving-", dir=home) as scratch:
        file = Path(scratch, DATABASE)
        with closing(sqlite3.connect(file)) as copy:
            original.backup(copy)
        url = URL.create("sqlite", database=str(file))
        with create_engine(
            url, poolclass=NullPool, connect_args={"isolation_level": None}
        ).connect() as source:
            migrate(source)
            yield source


def _to_carry(configuration: Configuration) -> tuple[str, ...]:
    home, key = configuration.home, configuration.key
    paths = (configuration.file, home / ".env", *(home / name for name in OWN_FILES))
    return (*([key.source] if key.exists else []), *(str(path) for path in paths if path and path.exists()))


def _library_paths(source: Connection) -> tuple[str, ...]:
    added = source.execute(select(origins.c.origin)).scalars()
    return tuple(sorted({origin.location for origin in added if origin.kind in ("folder", "file")}))
