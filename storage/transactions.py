"""What a function is handed when it reads or writes. Such functions are not async, so none of them
can hold a transaction open over a network call."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Executable, Row, Table
from sqlalchemy.dialects import postgresql, sqlite


class Reader:
    def __init__(self, connection: Connection, now: datetime) -> None:
        self._connection = connection
        self.now = now

    def all(self, query: Executable) -> Sequence[Row[Any]]:
        return self._connection.execute(query).all()

    def first(self, query: Executable) -> Row[Any] | None:
        return self._connection.execute(query).first()

    def value(self, query: Executable) -> Any:
        return self._connection.execute(query).scalar()

    def values(self, query: Executable) -> Sequence[Any]:
        return self._connection.execute(query).scalars().all()


class Transaction(Reader):
    def __init__(self, connection: Connection, now: datetime) -> None:
        super().__init__(connection, now)
        self.announced: set[str] = set()

    def execute(self, statement: Executable) -> int:
        """Returns how many rows an update or a delete touched."""
        return self._connection.execute(statement).rowcount

    def insert(self, table: Table, /, **values: object) -> None:
        self._connection.execute(table.insert(), values)

    def insert_if_new(self, table: Table, /, **values: object) -> bool:
        """False, with nothing changed, when a row with one of these unique keys exists."""
        statement = self._insert(table).on_conflict_do_nothing().returning(*table.primary_key)
        return self._connection.execute(statement, values).first() is not None

    def upsert(self, table: Table, key: Mapping[str, object], /, **values: object) -> None:
        statement = self._insert(table).values(**key, **values)
        self.execute(statement.on_conflict_do_update(index_elements=list(key), set_=values))

    def all_or_nothing(self) -> AbstractContextManager[object]:
        """If the block raises, its changes are undone and the transaction goes on."""
        return self._connection.begin_nested()

    def announce(self, topic: str) -> None:
        """Wake this process's listeners once the transaction has committed."""
        self.announced.add(topic)

    def _insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._connection.dialect.name == "sqlite" else postgresql.insert(table)
