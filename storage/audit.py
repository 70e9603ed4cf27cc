"""Who changed what, and when."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Column, Table, Text, select

from config.phrases import Phrase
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
    """Newest first, and what to pass as `before` for the next page, if there is one."""
    query = select(audit).where(*([] if before is None else [audit.c.serial < before]))
    rows = reader.all(query.order_by(audit.c.serial.desc()).limit(limit + 1))
    following = str(rows[limit - 1].serial) if len(rows) > limit else None
    return [Entry(row.at, row.actor, row.what) for row in rows[:limit]], following
