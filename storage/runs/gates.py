"""A gate is a row: a run that waits at one holds no task, slot or memory."""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import Boolean, Column, ColumnElement, LargeBinary, Table, Text, select

from config.ids import RunId
from storage.runs.model import Gate, GateKind, Status
from storage.runs.tables import run_id_column, runs
from storage.schema import Moment, metadata
from storage.transactions import Reader, Transaction

LIFETIME = timedelta(days=7)
REMINDER_AFTER = timedelta(days=1)
Verdict = Literal["approve", "revise", "reject"]

gates = Table(
    "run_gates",
    metadata,
    run_id_column(primary_key=True),
    Column("key", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject", LargeBinary, nullable=False),
    Column("opened_at", Moment, nullable=False),
    Column("reminded", Boolean, nullable=False),
    Column("verdict", Text),
    Column("note", Text),
    Column("decided_by", Text),
    Column("decided_at", Moment),
)


@dataclass(frozen=True)
class OpenGate:
    run_id: RunId
    key: str
    kind: GateKind
    subject: bytes
    opened_at: datetime
    reminded: bool


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    note: str | None
    """With `revise`: what to change."""
    by: str
    at: datetime


def open_gate(tx: Transaction, run_id: RunId, gate: Gate) -> None:
    tx.insert(
        gates,
        run_id=run_id,
        key=gate.key,
        kind=gate.kind,
        subject=gate.subject,
        opened_at=tx.now,
        reminded=False,
    )


def undecided(reader: Reader, run_id: RunId) -> OpenGate | None:
    return next(iter(_open(reader, gates.c.run_id == run_id)), None)


def overdue(reader: Reader) -> list[OpenGate]:
    """Those that are due their one reminder, or have expired."""
    unreminded = ~gates.c.reminded & (gates.c.opened_at <= reader.now - REMINDER_AFTER)
    return _open(reader, unreminded | (gates.c.opened_at <= reader.now - LIFETIME))


def decide(tx: Transaction, gate: OpenGate, verdict: Verdict, note: str | None, by: str) -> None:
    update = gates.update().where(_is(gate.run_id, gate.key))
    tx.execute(update.values(verdict=verdict, note=note, decided_by=by, decided_at=tx.now))


def mark_reminded(tx: Transaction, gate: OpenGate) -> None:
    tx.execute(gates.update().where(_is(gate.run_id, gate.key)).values(reminded=True))


def decision(reader: Reader, run_id: RunId, key: str) -> Decision | None:
    row = reader.first(select(gates).where(_is(run_id, key), gates.c.verdict.is_not(None)))
    return Decision(row.verdict, row.note, row.decided_by, row.decided_at) if row else None


def _open(reader: Reader, condition: ColumnElement[bool]) -> list[OpenGate]:
    shown = (gates.c[each.name] for each in fields(OpenGate))
    waiting = select(runs.c.id).where(runs.c.status == Status.WAITING)
    query = select(*shown).where(gates.c.run_id.in_(waiting), gates.c.verdict.is_(None), condition)
    return [OpenGate(**row._asdict()) for row in reader.all(query)]


def _is(run_id: RunId, key: str) -> ColumnElement[bool]:
    return (gates.c.run_id == run_id) & (gates.c.key == key)
