"""Putting a run away: archiving it, deleting it, and the rule that deletes old ones."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Text, or_, select, type_coerce

from config.errors import Conflict
from config.ids import RunId
from config.phrases import Phrase, say, sentences
from config.settings.storage import StorageSettings
from gateway.access.people import Person
from gateway.chat.tables import buttons
from gateway.inquiry.presenter import report_of
from gateway.runs.service import steerable
from gateway.vault.removing import remove_orphans
from gateway.watches import findings
from gateway.watches.tables import checks
from notifications.retention import forget_run
from notifications.tables import deliveries
from storage import audit
from storage.database import Database
from storage.runs import life, queries
from storage.runs.gates import gates
from storage.runs.model import ACTIVE, ENDED, PARKED, Run
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction

EXPIRED_AT_ONCE = 10  # commands wait behind this write


def archive(tx: Transaction, run_id: str, by: Person, *, archived: bool = True) -> Run:
    run = _whole_run(tx, run_id, by)
    if run.status not in ENDED:
        raise Conflict(
            say("operating.not_ended", run=run.id, status=say(f"status.{run.status}")), code="run_active"
        )
    if run.archived != archived:
        life.set_archived(tx, run.id, archived)
        audit.record(
            tx, by.account, say(f"operating.audit_{'archived' if archived else 'unarchived'}", run=run.id)
        )
    return queries.get(tx, run.id)


async def delete(database: Database, run_id: str, by: Person) -> Phrase:
    """Returns what its owner has to know about what remains."""
    await database.write(_delete, run_id, by)
    remains = [] if await database.scrub() else [say("operating.not_scrubbed")]
    if in_the_vault := (await remove_orphans(database)).get(RunId(run_id)):
        remains.append(in_the_vault)
    return sentences(say("operating.deleted", run=run_id), *remains)


async def apply_retention(database: Database, settings: StorageSettings) -> None:
    if settings.keep_days is None:
        return
    deleted = 0
    while count := await database.write(_delete_expired, settings.keep_days):
        deleted += count
    if deleted:
        told = say("operating.audit_retention", count=deleted, days=settings.keep_days)
        await database.write(audit.record, "storage.keep_days", told)
        await database.scrub()
        await remove_orphans(database)


def _delete(tx: Transaction, run_id: str, by: Person) -> None:
    run = _whole_run(tx, run_id, by)
    if any(each.status in ACTIVE for each in (run, *queries.children(tx, run.id))):
        raise Conflict(say("operating.still_active", run=run.id), code="run_active")
    if follower := _followers(tx).get(run.id):
        raise Conflict(say("operating.followed", run=run.id, follower=follower), code="run_followed")
    if watch := tx.value(select(checks.c.watch_id).where(checks.c.run_id == run.id)):
        raise Conflict(say("operating.held_by_watch", run=run.id, watch=watch), code="run_followed")
    _erase(tx, [run])
    audit.record(tx, by.account, say("operating.audit_deleted", run=run.id))


def _delete_expired(tx: Transaction, days: int) -> int:
    is_old = runs.c.finished_at < tx.now - timedelta(days=days)
    held = select(checks.c.run_id).where(checks.c.watch_id.is_not(None))
    is_whole = runs.c.budget_scope == runs.c.id  # by `parent_id`, SQLite would pass over the index of dates
    is_free = is_whole & runs.c.id.not_in(_followers(tx)) & runs.c.id.not_in(held)
    oldest = select(runs).where(is_old, is_free).order_by(runs.c.finished_at).limit(EXPIRED_AT_ONCE)
    expired = [Run.from_row(row) for row in tx.all(oldest)]
    if expired:
        _erase(tx, expired)
    return len(expired)


def _erase(tx: Transaction, whole_runs: Sequence[Run]) -> None:
    """With their children. Rows that have a foreign key to a run go with it; these are the others."""
    for run in whole_runs:
        if findings.is_watched(tx, run) and (report := report_of(tx, run)):
            findings.forget(tx, run, report)
    ids = [each.id for run in whole_runs for each in (run, *queries.children(tx, run.id))]
    showings = tx.all(select(gates.c.run_id, gates.c.key).where(gates.c.run_id.in_(ids)))
    its_deliveries = tx.values(select(deliveries.c.id).where(deliveries.c.run_id.in_(ids)))
    subjects = [*ids, *(f"{each.run_id} {each.key}" for each in showings), *its_deliveries]
    tx.execute(buttons.delete().where(buttons.c.subject.in_(subjects)))
    for run_id in ids:
        forget_run(tx, run_id)
    # A reply such as a list of runs belongs to none of them, and has each one's question beside its id.
    names_one = or_(
        *(type_coerce(deliveries.c.message, Text).contains(run.id, autoescape=True) for run in whole_runs)
    )
    tx.execute(deliveries.delete().where(deliveries.c.run_id.is_(None), names_one))
    tx.execute(runs.delete().where(runs.c.id.in_(ids)))


def _whole_run(reader: Reader, run_id: str, by: Person) -> Run:
    run = steerable(reader, run_id, by)
    if run.parent_id:
        raise Conflict(say("operating.is_a_worker", run=run.id, parent=run.parent_id))
    return run


def _followers(reader: Reader) -> dict[RunId, RunId]:
    """For each run whose files an unfinished run may still read, that run."""
    return {
        earlier: run.id
        for run in queries.with_status(reader, (*ACTIVE, *PARKED))
        if (earlier := run.snapshot.get("continues") or run.snapshot.get("research", {}).get("follows"))
    }
