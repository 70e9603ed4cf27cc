"""An adapter's own few values, in our database."""

from sqlalchemy import select

from gateway.chat.tables import adapter_state as table
from storage.database import Database
from storage.transactions import Reader, Transaction


class StoredState:
    def __init__(self, database: Database, platform: str) -> None:
        self._database = database
        self._platform = platform

    async def get(self, key: str) -> str | None:
        query = select(table.c.value).where(table.c.platform == self._platform, table.c.key == key)
        value: str | None = await self._database.read(Reader.value, query)
        return value

    async def set(self, key: str, value: str) -> None:
        await self._database.write(
            Transaction.upsert, table, {"platform": self._platform, "key": key}, value=value
        )
