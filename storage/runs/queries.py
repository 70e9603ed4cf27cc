"""Reading runs."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, func, select

from config.errors import NotFound
from config.ids import RunId
from config.phrases import say
from storage.runs.model import Run, Status
from storage.runs.tables import runs
from storage.transactions import Reader


def find(reader: Reader, run_id: str) -> Run | None:
    return next(iter(matching(reader, runs.c.id == run_id)), None)


def get(reader: Reader, run_id: str) -> Run:
    if run := find(reader, run_id):
        return run
    raise NotFound(say("storage.no_such_run", run=run_id))


def matching(reader: Reader, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Run]:
    """Newest first."""
    query = select(runs).where(*conditions).order_by(runs.c.serial.desc()).limit(limit)
    return [Run.from_row(row) for row in reader.all(query)]


def with_status(reader: Reader, statuses: Collection[Status]) -> list[Run]:
    """Oldest first."""
    return matching(reader, runs.c.status.in_(statuses))[::-1]


def count(reader: Reader, *conditions: ColumnElement[bool]) -> int:
    return int(reader.value(select(func.count()).select_from(runs).where(*conditions)))


def queue(reader: Reader) -> list[RunId]:
    """The waiting runs, next first."""
    query = select(runs.c.id).where(runs.c.status == Status.QUEUED).order_by(runs.c.serial)
    return list(reader.values(query))


def awaiting_alert(reader: Reader) -> list[Run]:
    return matching(reader, runs.c.alert_due == True)[::-1]  # noqa: E712 - `IS` would not use the index
