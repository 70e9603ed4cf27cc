"""What happened to a run, numbered without gaps so that a reader can go on where it stopped."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func, select

from config.ids import RunId
from storage.runs.tables import events, runs
from storage.transactions import Reader, Transaction

RUNS_CHANGED = "runs"

_LAST_NUMBER = func.coalesce(func.max(events.c.number), 0)
_NEXT = select(_LAST_NUMBER + 1).where(events.c.run_id == bindparam("run")).scalar_subquery()
_RECORD = events.insert().values(run_id=bindparam("run"), number=_NEXT)
_LATEST = select(_LAST_NUMBER).where(events.c.run_id == runs.c.id)
_STANDING = select(runs.c.id, runs.c.status, _LATEST.label("latest")).where(
    runs.c.id.in_(bindparam("run_ids", expanding=True))
)
_AFTER = (
    select(events)
    .where(events.c.run_id.in_(bindparam("run_ids", expanding=True)), events.c.number > bindparam("number"))
    .order_by(events.c.run_id, events.c.number)
)


@dataclass(frozen=True)
class Event:
    run_id: RunId
    number: int
    type: str
    data: dict[str, Any]
    at: datetime


class Standing(NamedTuple):
    id: RunId
    status: str
    latest: int
    """The number of its last event."""


def record(tx: Transaction, run_id: RunId, type_: str, /, **data: object) -> None:
    tx.execute(_RECORD, run=run_id, type=type_, data=data, at=tx.now)
    tx.announce(RUNS_CHANGED)


def after(reader: Reader, run_id: RunId, number: int = 0) -> list[Event]:
    return list(after_each(reader, {run_id: number}))


def after_each(reader: Reader, numbers: Mapping[RunId, int]) -> Iterator[Event]:
    """Runs that stand at the same number share a query."""
    runs_at: defaultdict[int, list[RunId]] = defaultdict(list)
    for run_id, number in numbers.items():
        runs_at[number].append(run_id)
    for number, run_ids in runs_at.items():
        yield from (Event(**row._asdict()) for row in reader.all(_AFTER, run_ids=run_ids, number=number))


def standing(reader: Reader, run_ids: Collection[RunId]) -> list[Standing]:
    return [Standing(**row._asdict()) for row in reader.all(_STANDING, run_ids=list(run_ids))]
