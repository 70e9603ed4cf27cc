"""Copies a SQLite database into an empty PostgreSQL, and commits only what reads back the same.

Tables are taken from the databases' own schemas, so one that a later release adds comes along.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from sqlalchemy import AdaptedConnection, Connection, MetaData, Table, func, inspect, select

from config.errors import Conflict, FootnotesError
from config.phrases import say
from storage.engines import Backend, begin_writing, last_commits
from storage.migrations import migrate
from storage.safe import installation_key

if TYPE_CHECKING:
    from psycopg import AsyncConnection

_BOOKKEEPING = ("alembic_version", last_commits.name)  # each database's own
_NO_DATA = (*_BOOKKEEPING, installation_key.name)  # any command leaves these, even `status`
_ROWS_AT_ONCE = 100  # a row may hold a whole page


@dataclass
class Tally:
    """Rows and a hash of their content, which does not depend on their order."""

    rows: int = 0
    digest: int = 0

    def add(self, row: Sequence[object]) -> None:
        self.rows += 1
        self.digest += int.from_bytes(hashlib.sha256(repr(tuple(row)).encode()).digest())


async def copy(source: Connection, url: str, before_commit: Callable[[], None]) -> dict[str, int]:
    """The rows of each table. `source` has this release's schema. `before_commit` may still refuse."""
    backend = Backend.at(url)
    try:
        await backend.connected(_require_empty)  # before migrating, which would alter somebody's installation
        await backend.connected(migrate)
        await backend.prepare()
        return await backend.connected(lambda target: _copy(source, target, before_commit))
    finally:
        await backend.close()


def _copy(source: Connection, target: Connection, before_commit: Callable[[], None]) -> dict[str, int]:
    begin_writing(target)
    _require_empty(target)
    target.execute(installation_key.delete())
    ours, theirs = _tables(source), _tables(target)
    if strangers := sorted(ours.keys() - theirs.keys()):
        raise Conflict(say("moving.unknown_tables", tables=", ".join(strangers)), code="unknown_tables")
    sent = {name: _send(target, table, _rows(source, table)) for name, table in ours.items()}
    for name, tally in sent.items():
        if _tally(_rows(target, theirs[name], ours[name].columns.keys())) != tally:
            raise FootnotesError(say("moving.differs", table=name), code="copy_differs")
        _continue_sequences(target, theirs[name])
    before_commit()
    target.commit()
    return {name: tally.rows for name, tally in sorted(sent.items())}


def _tables(connection: Connection) -> dict[str, Table]:
    """Each after those that it refers to."""
    schema = MetaData()
    schema.reflect(connection)
    return {table.name: table for table in schema.sorted_tables if table.name not in _BOOKKEEPING}


def _require_empty(target: Connection) -> None:
    names = (name for name in inspect(target).get_table_names() if name not in _NO_DATA)
    for name in sorted(names):
        if target.execute(select(1).select_from(Table(name, MetaData())).limit(1)).first():
            raise Conflict(say("moving.target_not_empty", table=name), code="data_exists")


def _rows(connection: Connection, table: Table, columns: Sequence[str] = ()) -> Iterator[Sequence[Any]]:
    query = select(*(table.c[name] for name in columns or table.columns.keys()))
    yield from connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE))


def _tally(rows: Iterable[Sequence[Any]]) -> Tally:
    tally = Tally()
    for row in rows:
        tally.add(row)
    return tally


def _send(target: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> Tally:
    """In one COPY, so a row may refer to a later one of its own table."""
    import psycopg

    tally, quoted = Tally(), target.dialect.identifier_preparer.quote
    statement = f"COPY {quoted(table.name)} ({', '.join(map(quoted, table.columns.keys()))}) FROM STDIN"

    async def stream(driver: "AsyncConnection[Any]") -> None:
        async with driver.cursor() as cursor, cursor.copy(statement.encode()) as sink:
            for row in rows:
                await sink.write_row(row)
                tally.add(row)

    try:
        cast(AdaptedConnection, target.connection.dbapi_connection).run_async(stream)
    except psycopg.Error as error:
        why = str(error).partition("\n")[0]  # the other lines quote the row
        raise FootnotesError(say("moving.refused", table=table.name, why=why)) from error
    return tally


def _continue_sequences(target: Connection, table: Table) -> None:
    if (column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        target.execute(select(func.setval(sequence, func.coalesce(func.max(column), 0) + 1, False)))
