"""The gateway's sign of life. Writing it proves that the database works, and `status` reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column, Integer, Table, select

from adapters.port import Adapter, Health
from config.errors import FootnotesError
from config.phrases import say
from storage.database import Database
from storage.schema import Moment, Stored, metadata
from storage.transactions import Reader, Transaction

pulse = Table(
    "gateway_pulse",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("at", Moment, nullable=False),
    Column("platforms", Stored(dict[str, Health]), nullable=False),
)


@dataclass(frozen=True)
class Beat:
    at: datetime
    platforms: dict[str, Health]


def latest(reader: Reader) -> Beat | None:
    row = reader.first(select(pulse))
    return Beat(row.at, row.platforms) if row else None


class Pulse:
    def __init__(self, database: Database, adapters: Mapping[str, Adapter]) -> None:
        self._database = database
        self._adapters = adapters
        self._known_outage = database.latest_outage

    async def beat(self) -> None:
        """A duty of the monitor. It also fails, once, for an outage that began and ended between checks."""
        known = self._known_outage
        try:
            await self._database.write(self._store)
        finally:
            self._known_outage = outage = self._database.latest_outage
        if outage and outage is not known:
            raise FootnotesError(say("operating.writes_failed", why=outage.why))

    def _store(self, tx: Transaction) -> None:
        platforms = {name: adapter.health() for name, adapter in self._adapters.items()}
        tx.upsert(pulse, {"id": 1}, at=tx.now, platforms=platforms)
