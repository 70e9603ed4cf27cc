"""Who changed what, and when."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column, Table, Text, select

from config.phrases import Phrase
from storage.listing import newest_first
from storage.schema import Moment, Serial, Stored, metadata
from storage.transactions import Reader, Transaction

audit = Table(
    "audit",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("actor", Text, nullable=False),
    Column("what", Stored(Phrase), nullable=False),
)


@dataclass(frozen=True)
class Entry:
    at: datetime
    actor: str
    what: Phrase


def record(tx: Transaction, actor: object, what: Phrase) -> None:
    tx.insert(audit, at=tx.now, actor=str(actor), what=what)


def latest(reader: Reader, limit: int) -> list[Entry]:
    return page(reader, limit=limit)[0]


def page(reader: Reader, *, before: int | None = None, limit: int = 50) -> tuple[list[Entry], str | None]:
    rows, following = newest_first(reader, select(audit), audit.c.serial, before, limit)
    return [Entry(row.at, row.actor, row.what) for row in rows], following
