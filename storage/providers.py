"""What was last learnt of each provider: its trouble, and its balance. The monitor reads only this."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Column, Float, Table, Text, bindparam, select

from config.phrases import Phrase
from storage.database import Database
from storage.schema import Moment, Stored, metadata
from storage.transactions import Reader, Transaction

Trouble = Literal["payment_required", "rate_limited", "auth_failed", "unavailable", "allowance_spent"]
Unit = Literal["credits", "usd"]

providers = Table(
    "providers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("trouble", Text),
    Column("why", Stored(Phrase)),
    Column("observed_at", Moment),
    Column("balance", Float),
    Column("unit", Text),
    Column("balance_at", Moment),
    Column("balance_asked_at", Moment),
)
refusals = Table(
    "provider_refusals",
    metadata,
    Column("name", Text, primary_key=True),
    Column("trouble", Text, primary_key=True),
    Column("why", Stored(Phrase)),
)
_TROUBLE_OF = select(providers.c.trouble).where(providers.c.name == bindparam("name"))


@dataclass(frozen=True)
class Refusal:
    """A call that met with trouble. It is kept for the monitor, whatever later calls come to."""

    name: str
    trouble: Trouble
    why: Phrase | None


@dataclass(frozen=True)
class ProviderState:
    name: str
    trouble: Trouble | None
    why: Phrase | None
    observed_at: datetime | None
    """When its trouble last began, changed or ended."""
    balance: float | None
    unit: Unit | None
    balance_at: datetime | None
    balance_asked_at: datetime | None


def all_known(reader: Reader) -> list[ProviderState]:
    return [
        ProviderState(**row._asdict()) for row in reader.all(select(providers).order_by(providers.c.name))
    ]


def observe(tx: Transaction, name: str, trouble: Trouble | None, why: Phrase | None = None) -> None:
    """The outcome of the latest call. None means that it worked."""
    if tx.value(_TROUBLE_OF, name=name) != trouble:
        tx.upsert(providers, {"name": name}, trouble=trouble, why=why, observed_at=tx.now)
        if trouble:
            tx.upsert(refusals, {"name": name, "trouble": trouble}, why=why)


async def note_success(database: Database, name: str) -> None:
    """Most calls follow one that worked, and then need no turn among the writers."""
    if await database.read(Reader.value, _TROUBLE_OF, name=name):
        await database.write(observe, name, None)


def untold_refusals(reader: Reader) -> list[Refusal]:
    return [Refusal(**row._asdict()) for row in reader.all(select(refusals).order_by(*refusals.primary_key))]


def mark_told(tx: Transaction, refusal: Refusal) -> None:
    tx.execute(refusals.delete().filter_by(name=refusal.name, trouble=refusal.trouble))


def note_balance_asked(tx: Transaction, name: str) -> None:
    tx.upsert(providers, {"name": name}, balance_asked_at=tx.now)


def record_balance(tx: Transaction, name: str, balance: float, unit: Unit) -> None:
    tx.upsert(providers, {"name": name}, balance=balance, unit=unit, balance_at=tx.now)
