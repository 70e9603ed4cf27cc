"""The gateways and workers that are alive, and the lease of the one that leads, by the database's clock."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import Column, Integer, Table, Text, func, literal, select
from sqlalchemy.dialects.postgresql import insert

from storage.engines import SERVER_NOW
from storage.runs.model import OWNED
from storage.runs.tables import runs
from storage.schema import Moment, metadata
from storage.transactions import Reader, Transaction

Role = Literal["gateway", "worker"]

_REMEMBERED_FOR = timedelta(days=1)

processes = Table(
    "processes",
    metadata,
    Column("name", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("pid", Integer, nullable=False),
    Column("slots", Integer, nullable=False),
    Column("until", Moment, nullable=False),
)
lease = Table(
    "gateway_lease",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("holder", Text, nullable=False),
    Column("until", Moment, nullable=False),
)

_IS_ALIVE = processes.c.until > SERVER_NOW
_HOLDER = select(lease.c.holder).where(lease.c.until > SERVER_NOW)
_SLOTS = select(func.sum(processes.c.slots)).where(_IS_ALIVE)
LAPSED = select(processes.c.name).where(~_IS_ALIVE)


@dataclass(frozen=True)
class Process:
    name: str
    """What it writes as a run's owner."""
    role: Role
    host: str
    pid: int
    slots: int
    """How many runs it works at once."""


@dataclass(frozen=True)
class Entry(Process):
    working: int
    is_leading: bool


def renew(tx: Transaction, process: Process, length: timedelta) -> bool:
    """Whether it holds the lease, which a gateway takes if it is free."""
    until = SERVER_NOW + literal(length)
    facts = asdict(process)
    tx.upsert(processes, {"name": facts.pop("name")}, **facts, until=tx.value(select(until)))
    if process.role != "gateway":
        return False
    held = {"holder": process.name, "until": until}
    is_free = (lease.c.holder == process.name) | (lease.c.until <= SERVER_NOW)
    taking = (
        insert(lease).values(id=1, **held).on_conflict_do_update("pk_gateway_lease", set_=held, where=is_free)
    )
    return tx.first(taking.returning(lease.c.id)) is not None


def strike_off(tx: Transaction, names: set[str]) -> None:
    """For processes that are known to have ended, whose leases nobody need wait for."""
    for table, name in ((processes, processes.c.name), (lease, lease.c.holder)):
        tx.execute(table.update().where(name.in_(names)).values(until=SERVER_NOW))
    tx.execute(processes.delete().where(processes.c.until < SERVER_NOW - literal(_REMEMBERED_FOR)))


def holder(reader: Reader) -> str | None:
    name: str | None = reader.value(_HOLDER)
    return name


def slots(reader: Reader) -> int:
    return int(reader.value(_SLOTS) or 0)


def alive(reader: Reader) -> list[Entry]:
    """The leader first, then other gateways, then workers."""
    column = processes.c
    working = select(func.count()).where(runs.c.owner == column.name, runs.c.status.in_(OWNED))
    is_leading = column.name.in_(_HOLDER).label("is_leading")
    facts = column.name, column.role, column.host, column.pid, column.slots
    query = select(*facts, working.scalar_subquery().label("working"), is_leading).where(_IS_ALIVE)
    rows = reader.all(query.order_by(is_leading.desc(), column.role, column.host, column.name))
    return [Entry(**row._asdict()) for row in rows]
