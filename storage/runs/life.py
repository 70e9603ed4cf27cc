"""Every change of a run's status."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, func, select

from config.errors import Conflict
from config.ids import RunId, new_id
from config.phrases import say
from storage.runs import events, files, gates, queries, questions, tables
from storage.runs.model import ENDED, Child, Ending, Failed, Finished, Gate, NewRun, Run, Shortfall, Status
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction

LEASE = timedelta(seconds=40)
_UNOWNED = {"owner": None, "lease_until": None}

# These are given the columns to set when they are run.
_INSERT = runs.insert().returning(runs)
_UPDATE = runs.update().where(runs.c.id == bindparam("run"))
_CHANGE = _UPDATE.returning(runs)
_STILL_HELD = (runs.c.epoch == bindparam("claim")) & (runs.c.status == Status.RUNNING)
_UPDATE_IF_HELD = _UPDATE.where(_STILL_HELD)
HELD = select(runs.c.id).where(runs.c.id == bindparam("run"), _STILL_HELD)
"""The `run`, while that `claim` of it holds."""


class Superseded(Exception):
    """The run was cancelled or has another owner, so this worker's writes no longer count."""


def topic_of(run_id: RunId) -> str:
    """Announced when this run's status changes."""
    return f"run:{run_id}"


def create(tx: Transaction, new: NewRun) -> Run:
    row = {each.name: getattr(new, each.name) for each in fields(NewRun)} | {"asker": str(new.asker)}
    row |= {"epoch": 0, "fruitless_claims": 0, "restarted": False, "alert_due": False}
    row |= {"source_count": 0, "facts": {}, "archived": False, "created_at": tx.now}
    run_id = RunId(new_id("r", 10))
    scope = queries.get(tx, new.parent_id).budget_scope if new.parent_id else run_id
    created = Run.from_row(tx.all(_INSERT, id=run_id, budget_scope=scope, status=Status.QUEUED, **row)[0])
    questions.index(tx, created)
    events.record(tx, run_id, "queued")
    return created


def claim(tx: Transaction, run: Run, owner: str) -> Run:
    """Take a run that this transaction found queued."""
    return _become(
        tx,
        run,
        Status.RUNNING,
        epoch=run.epoch + 1,
        fruitless_claims=run.fruitless_claims + 1,
        owner=owner,
        lease_until=tx.now + LEASE,
        started_at=run.started_at or tx.now,
        progress_at=tx.now,
    )


def is_held(reader: Reader, claimed: Run) -> bool:
    return reader.first(HELD, run=claimed.id, claim=claimed.epoch) is not None


def renew_lease(tx: Transaction, claimed: Run) -> None:
    tx.execute(_UPDATE_IF_HELD, run=claimed.id, claim=claimed.epoch, lease_until=tx.now + LEASE)


def release(tx: Transaction, run: Run, *, orderly: bool) -> Run:
    """Put a running run back in the queue, at the place that it had. A shutdown is not a crash."""
    claims = max(0, run.fruitless_claims - orderly)
    return _become(tx, run, Status.QUEUED, fruitless_claims=claims, restarted=True, **_UNOWNED)


def note_progress(tx: Transaction, run: Run, /, *, fruitful: bool = True, **values: object) -> None:
    """The fence before every write that a job makes."""
    if fruitful:
        values["fruitless_claims"] = 0
    if not tx.execute(_UPDATE_IF_HELD, run=run.id, claim=run.epoch, progress_at=tx.now, **values):
        raise Superseded(run.id)
    if run.parent_id:
        tx.execute(_UPDATE, run=run.parent_id, progress_at=tx.now)


def wait_at(tx: Transaction, run: Run, gate: Gate) -> Run:
    gates.open_gate(tx, run.id, gate)
    return _become(tx, run, Status.WAITING, **_UNOWNED)


def delegate(tx: Transaction, run: Run, children: Sequence[Child]) -> None:
    """The parent stays running with no owner, and so holds no slot, until `requeue`."""
    inherited = {each.name: getattr(run, each.name) for each in fields(NewRun)}
    for child in children:
        create(tx, replace(NewRun(**inherited | asdict(child)), parent_id=run.id, request_key=None))
    tx.execute(_UPDATE, run=run.id, **_UNOWNED)


def interrupt(tx: Transaction, run: Run, why: Shortfall) -> Run:
    return _become(tx, run, Status.INTERRUPTED, reason=why.reason, detail=why.detail, **_UNOWNED)


def requeue(tx: Transaction, run: Run) -> Run:
    """After a gate, an interruption, or the end of the last child."""
    return _become(tx, run, Status.QUEUED, reason=None, detail=None, fruitless_claims=0)


def await_children(tx: Transaction, run: Run) -> Run:
    """For an interrupted parent whose children go on again."""
    return _become(tx, run, Status.RUNNING, reason=None, detail=None, progress_at=tx.now)


def request_cancel(tx: Transaction, run: Run, by: str, why: Shortfall | None = None) -> Run:
    if run.status in ENDED:
        raise Conflict(say("storage.already_ended", run=run.id, status=say(f"status.{run.status}")))
    if run.status is Status.CANCELLING:
        return run
    reason = {"reason": why and why.reason, "detail": why and why.detail}
    return _become(tx, run, Status.CANCELLING, cancelled_by=by, cancelled_at=tx.now, **reason)


def end(tx: Transaction, run: Run, ending: Ending | None) -> Run:
    """End a run as this transaction found it. A cancellation outranks whatever came after it."""
    values: dict[str, object] = {**_UNOWNED, "finished_at": tx.now, "alert_due": True}
    if ending is None or run.status is Status.CANCELLING:
        recount(tx, run.id)
        return _become(tx, run, Status.CANCELLED, **values)
    match ending:
        case Finished(partial=why):
            status = Status.PARTIAL if why else Status.COMPLETED
            values |= {"summary": ending.summary, "source_count": ending.source_count}
        case Failed(why=why):
            status = Status.FAILED
    if why:
        values |= {"reason": why.reason, "detail": why.detail}
    if ending.result is not None:
        files.keep(tx, run.id, files.RESULT, files.pack(ending.result))
    recount(tx, run.id)
    return _become(tx, run, status, **values)


def mark_alerted(tx: Transaction, run_id: RunId) -> None:
    tx.execute(_UPDATE, run=run_id, alert_due=False)


def set_archived(tx: Transaction, run_id: RunId, archived: bool) -> None:
    tx.execute(_UPDATE, run=run_id, archived=archived)


def recount(tx: Transaction, run_id: RunId) -> None:
    """When a run ends, and after some of what it kept was let go."""
    tx.execute(_UPDATE.values(size=_size_of(run_id)), run=run_id)


def _size_of(run_id: RunId) -> ColumnElement[int]:
    kept, journalled = (
        select(func.coalesce(func.sum(func.length(column)), 0)).where(column.table.c.run_id == run_id)
        for column in (tables.files.c.content, tables.steps.c.result)
    )
    return kept.scalar_subquery() + journalled.scalar_subquery()


def _become(tx: Transaction, run: Run, status: Status, **values: object) -> Run:
    changed = Run.from_row(tx.all(_CHANGE, run=run.id, status=status, **values)[0])
    events.record(tx, run.id, status)
    tx.announce(topic_of(run.id))
    return changed
