"""An adapter's own few values, in our database."""

from collections.abc import Callable

from sqlalchemy import select

from gateway.chat.tables import adapter_state as table
from storage.database import Database
from storage.transactions import Reader, Transaction


class StoredState:
    def __init__(self, database: Database, platform: str) -> None:
        self._database = database
        self._platform = platform

    async def get(self, key: str) -> str | None:
        return await self._database.read(self._value, key)

    async def set(self, key: str, value: str) -> None:
        await self._database.write(self._store, key, value)

    async def change(self, key: str, changed: Callable[[str | None], str]) -> None:
        await self._database.write(lambda tx: self._store(tx, key, changed(self._value(tx, key))))

    def _value(self, reader: Reader, key: str) -> str | None:
        value: str | None = reader.value(
            select(table.c.value).where(table.c.platform == self._platform, table.c.key == key)
        )
        return value

    def _store(self, tx: Transaction, key: str, value: str) -> None:
        tx.upsert(table, {"platform": self._platform, "key": key}, value=value)
