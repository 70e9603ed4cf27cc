"""Reading runs."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, bindparam, case, func, literal, select

from config.errors import NotFound
from config.ids import RunId
from config.phrases import say
from storage.runs.model import ACTIVE, Run, Status
from storage.runs.tables import runs
from storage.transactions import Reader

_QUEUED = select(runs.c.serial).where(runs.c.status == Status.QUEUED).limit(1)
_QUEUED_IN = _QUEUED.where(runs.c.budget_scope == bindparam("scope"))
_BY_ID = select(runs).where(runs.c.id == bindparam("run"))
_IS_ACTIVE = runs.c.status.in_([*map(literal, ACTIVE)])  # a plain list is written out anew at each use
_COUNT_ACTIVE = select(func.count(case((runs.c.parent_id.is_(None), 1)))).where(_IS_ACTIVE)
_BYTES_USED = select(func.sum(runs.c.size))
_NEEDING_A_SLOT = (
    select(runs.c.id, runs.c.status)
    .where(_IS_ACTIVE, (runs.c.status == Status.QUEUED) | runs.c.owner.is_not(None))
    .order_by(runs.c.serial)
)


def find(reader: Reader, run_id: str) -> Run | None:
    if not run_id.isprintable():  # PostgreSQL refuses even to compare a NUL
        return None
    row = reader.first(_BY_ID, run=run_id)
    return None if row is None else Run.from_row(row)


def get(reader: Reader, run_id: str) -> Run:
    if run := find(reader, run_id):
        return run
    raise NotFound(say("storage.no_such_run", run=run_id))


def matching(reader: Reader, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Run]:
    """Newest first."""
    query = select(runs).where(*conditions).order_by(runs.c.serial.desc()).limit(limit)
    return [Run.from_row(row) for row in reader.all(query)]


def oldest(reader: Reader, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Run]:
    query = select(runs).where(*conditions).order_by(runs.c.serial).limit(limit)
    return [Run.from_row(row) for row in reader.all(query)]


def with_status(reader: Reader, statuses: Collection[Status]) -> list[Run]:
    return oldest(reader, runs.c.status.in_(statuses))


def count(reader: Reader, *conditions: ColumnElement[bool]) -> int:
    return int(reader.value(select(func.count()).select_from(runs).where(*conditions)))


def exists(reader: Reader, *conditions: ColumnElement[bool]) -> bool:
    return reader.first(select(runs.c.serial).where(*conditions).limit(1)) is not None


def has_queued(reader: Reader, budget_scope: RunId | None = None) -> bool:
    return reader.first(_QUEUED_IN if budget_scope else _QUEUED, scope=budget_scope) is not None


def count_active(reader: Reader) -> int:
    """A parent and its children are one."""
    return int(reader.value(_COUNT_ACTIVE))


def count_by_status(reader: Reader) -> dict[Status, int]:
    found = reader.all(select(runs.c.status, func.count().label("number")).group_by(runs.c.status))
    return dict.fromkeys(Status, 0) | {Status(row.status): row.number for row in found}


def bytes_used(reader: Reader) -> int:
    """By the runs that have ended."""
    return int(reader.value(_BYTES_USED) or 0)


def children(reader: Reader, parent_id: RunId) -> list[Run]:
    """In the order in which they were delegated."""
    return oldest(reader, runs.c.parent_id == parent_id)


def statuses_of_active(reader: Reader) -> list[tuple[RunId, Status]]:
    """Runs that hold a slot or wait for one: oldest first, which is the order of the queue."""
    return [(row.id, Status(row.status)) for row in reader.all(_NEEDING_A_SLOT)]


def awaiting_alert(reader: Reader) -> list[Run]:
    return oldest(reader, runs.c.alert_due == True)  # noqa: E712 - `IS` would not use the index
