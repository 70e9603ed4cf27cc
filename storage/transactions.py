"""What a function is handed when it reads or writes. Such functions are not async, so none of them
can hold a transaction open over a network call.

Building a statement costs more than running it. One on a hot path is built once, with `bindparam`.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Executable, Row, Select, Table
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import InterfaceError, InternalError, OperationalError

# A full disk or a lost connection, unlike a broken constraint, ends the whole transaction.
FATAL_ERRORS = (OperationalError, InterfaceError, InternalError)


class Reader:
    def __init__(self, connection: Connection, now: datetime) -> None:
        self._connection = connection
        self.now = now

    def all(self, query: Executable, /, **parameters: object) -> Sequence[Row[Any]]:
        return self._connection.execute(query, parameters).all()

    def first(self, query: Executable, /, **parameters: object) -> Row[Any] | None:
        return self._connection.execute(query, parameters).first()

    def value(self, query: Executable, /, **parameters: object) -> Any:
        return self._connection.execute(query, parameters).scalar()

    def values(self, query: Executable, /, **parameters: object) -> Sequence[Any]:
        return self._connection.execute(query, parameters).scalars().all()


class Transaction(Reader):
    def __init__(self, connection: Connection, now: datetime) -> None:
        super().__init__(connection, now)
        self.announced: set[str] = set()

    def execute(self, statement: Executable, /, **parameters: object) -> int:
        """Returns how many rows an update or a delete touched."""
        return self._connection.execute(statement, parameters).rowcount

    def insert(self, table: Table, /, **values: object) -> None:
        self.execute(_insert(table, self._connection.dialect.name), **values)

    def insert_if_new(self, table: Table, /, **values: object) -> bool:
        """False, with nothing changed, when a row with one of these unique keys exists."""
        return self.first(_insert_if_new(table, self._connection.dialect.name), **values) is not None

    def insert_if_new_from(self, table: Table, rows: Select[Any], /, **parameters: object) -> None:
        """`rows` is built once, and has all the table's columns in their order."""
        self.execute(_insert_if_new_from(table, rows, self._connection.dialect.name), **parameters)

    def upsert(self, table: Table, key: Mapping[str, object], /, **values: object) -> None:
        self.execute(_upsert(table, (*key,), (*values,), self._connection.dialect.name), **key, **values)

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """If the block raises, its changes are undone and the transaction goes on."""
        # SQLAlchemy's own savepoints have a new name each, and so are compiled anew each time.
        run = self._connection.exec_driver_sql
        run("SAVEPOINT attempt")
        try:
            yield
        except FATAL_ERRORS:
            raise
        except BaseException:
            run("ROLLBACK TO attempt")
            run("RELEASE attempt")
            raise
        run("RELEASE attempt")

    def announce(self, topic: str) -> None:
        """Wake this process's listeners once the transaction has committed."""
        self.announced.add(topic)


@cache
def _insert(table: Table, dialect: str) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


@cache
def _upsert(table: Table, key: tuple[str, ...], changed: tuple[str, ...], dialect: str) -> Executable:
    insert = _insert(table, dialect)
    return insert.on_conflict_do_update(
        index_elements=key, set_={name: insert.excluded[name] for name in changed}
    )


@cache
def _insert_if_new(table: Table, dialect: str) -> Executable:
    return _insert(table, dialect).on_conflict_do_nothing().returning(*table.primary_key)


@cache
def _insert_if_new_from(table: Table, rows: Select[Any], dialect: str) -> Executable:
    return _insert(table, dialect).from_select(table.columns.keys(), rows).on_conflict_do_nothing()
