"""What happened to a run, numbered without gaps so that a reader can go on where it stopped."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import func, select

from config.ids import RunId
from storage.runs.tables import events
from storage.transactions import Reader, Transaction

RUNS_CHANGED = "runs"


@dataclass(frozen=True)
class Event:
    run_id: RunId
    number: int
    type: str
    data: dict[str, Any]
    at: datetime


def record(tx: Transaction, run_id: RunId, type_: str, /, **data: object) -> None:
    following = select(func.coalesce(func.max(events.c.number), 0) + 1).where(events.c.run_id == run_id)
    row = {"run_id": run_id, "number": following.scalar_subquery(), "type": type_, "data": data, "at": tx.now}
    tx.execute(events.insert().values(row))
    tx.announce(RUNS_CHANGED)


def after(reader: Reader, run_id: RunId, number: int = 0) -> list[Event]:
    query = select(events).where(events.c.run_id == run_id, events.c.number > number)
    return [Event(**row._asdict()) for row in reader.all(query.order_by(events.c.number))]
