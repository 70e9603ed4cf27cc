"""The pause that a provider gets after a failure. On PostgreSQL, one process's finding binds them all."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Column, Table, Text, select

from config.clock import Clock
from config.phrases import Phrase
from storage.database import Database
from storage.schema import Moment, Stored, metadata
from storage.transactions import Reader, Transaction

rests = Table(
    "provider_rests",
    metadata,
    Column("name", Text, primary_key=True),
    Column("until", Moment, nullable=False),
    Column("why", Stored(Phrase), nullable=False),
)


@dataclass(frozen=True)
class Rest:
    seconds: float
    why: Phrase


class OwnRests:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._latest: tuple[float, Phrase] | None = None

    async def begin(self, rest: Rest) -> None:
        if not (left := await self.left()) or left.seconds < rest.seconds:
            self._latest = self._clock.monotonic() + rest.seconds, rest.why

    async def left(self) -> Rest | None:
        if self._latest and (seconds := self._latest[0] - self._clock.monotonic()) > 0:
            return Rest(seconds, self._latest[1])
        return None


@dataclass(frozen=True)
class SharedRests:
    name: str
    database: Database

    async def begin(self, rest: Rest) -> None:
        await self.database.write(self._extend, rest)

    async def left(self) -> Rest | None:
        return await self.database.read(self._left)

    def _extend(self, tx: Transaction, rest: Rest) -> None:
        if not (left := self._left(tx)) or left.seconds < rest.seconds:
            until = tx.now + timedelta(seconds=rest.seconds)
            tx.upsert(rests, {"name": self.name}, until=until, why=rest.why)

    def _left(self, reader: Reader) -> Rest | None:
        row = reader.first(select(rests).where(rests.c.name == self.name, rests.c.until > reader.now))
        return Rest((row.until - reader.now).total_seconds(), row.why) if row else None
