"""Bringing a backup back. The world went on after it was made, so what it had under way is in doubt."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy import select

from config.clock import Clock
from config.errors import Conflict, FootnotesError
from config.loading import Configuration
from config.phrases import say
from gateway.app import App, open_app
from gateway.chat.tables import errands
from gateway.home import as_the_gateway, is_locked, running_gateway
from gateway.operating import access_since, backup
from gateway.operating.backup import DATABASE, OWN_FILES, Manifest
from notifications.model import State
from notifications.outbox import outcomes, records
from notifications.tables import deliveries, parts
from storage import audit
from storage.runs import queries
from storage.runs.model import ACTIVE, Shortfall, Status
from storage.spending import ledger
from storage.transactions import Transaction

# An index is named for a library's version, which may mean other files in the backup.
_REPLACED = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", "indexes", *OWN_FILES)


@dataclass(frozen=True)
class Doubts:
    interrupted_runs: int
    uncertain_deliveries: int


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    doubts: Doubts
    set_aside: Path | None
    """Where the data that was replaced is now."""
    access_kept: bool
    """People and tokens are as they were before the restore, and not as the backup had them."""


async def restore(configuration: Configuration, clock: Clock, file: Path, *, may_replace: bool) -> Restored:
    """The data folder changes only once the backup has been checked and made safe to start."""
    home = backup.sqlite_file(configuration).parent
    require_idle(home)
    try:
        with as_the_gateway(home), TemporaryDirectory(prefix="restoring-", dir=home) as scratch:
            staging = Path(scratch)
            manifest = await asyncio.to_thread(backup.unpack, file, staging)
            if _present(home) and not may_replace:
                raise Conflict(say("operating.would_replace", home=str(home)), code="data_exists")
            async with open_app(replace(configuration, home=staging, key_folder=home), clock) as app:
                kept = await asyncio.to_thread(access_since.carry_over, home / DATABASE, staging / DATABASE)
                doubts = await app.database.write(_doubt, app)
            return Restored(manifest, doubts, _swap_in(staging, home, f"{clock.now():%Y%m%d-%H%M%S}"), kept)
    except OSError as error:
        raise FootnotesError(say("operating.restore_failed", why=str(error), home=str(home))) from error


async def restored_by_other_means(configuration: Configuration, clock: Clock) -> Doubts:
    require_idle(configuration.home)
    with as_the_gateway(configuration.home):
        async with open_app(configuration, clock) as app:
            return await app.database.write(_doubt, app)


def require_idle(home: Path) -> None:
    if holder := running_gateway(home):
        raise Conflict(say("operating.gateway_runs", holder=holder), code="in_use")
    if any(map(is_locked, home.glob("processes/*"))):
        raise Conflict(say("operating.command_runs"), code="in_use")


def _doubt(tx: Transaction, app: App) -> Doubts:
    # In this order: the end of a cancelled run may have been told already, and the doubts have not.
    for run in reversed(queries.with_status(tx, [Status.CANCELLING])):
        if run.owner:
            app.services.runs.put_down(tx, run, None, orderly=True)
    uncertain = _doubt_deliveries(tx, app)
    tx.execute(errands.delete())
    audit.record(tx, "restore", say("operating.audit_restored"))
    return Doubts(_interrupt_runs(tx, app), uncertain)


def _doubt_deliveries(tx: Transaction, app: App) -> int:
    why, is_requested = say("operating.restored_delivery"), deliveries.c.state == State.REQUESTED
    waiting = tx.values(select(deliveries.c.id).where(is_requested, deliveries.c.carried_by.is_(None)))
    unsent = parts.update().where(parts.c.state == State.REQUESTED)
    tx.execute(unsent.values(state=State.UNCERTAIN, detail=why, in_flight=False))
    tx.execute(deliveries.update().where(deliveries.c.stale).values(stale=False))  # it would undo later edits
    for delivery in filter(None, (records.find(tx, each) for each in waiting)):
        app.alerts.delivery_settled(tx, outcomes.set_state(tx, delivery, State.UNCERTAIN, why))
    return len(waiting)


def _interrupt_runs(tx: Transaction, app: App) -> int:
    active = queries.with_status(tx, ACTIVE)
    for run in reversed(active):  # a worker takes its parent with it
        ledger.abandon_unanswered(tx, run)
        if queries.get(tx, run.id).status in ACTIVE:
            app.services.runs.interrupt(tx, run, Shortfall("restored", say("operating.restored_run")))
    return sum(run.parent_id is None for run in active)


def _present(folder: Path) -> list[str]:
    return [name for name in _REPLACED if (folder / name).exists()]


def _swap_in(staging: Path, home: Path, stamp: str) -> Path | None:
    aside = Path(mkdtemp(prefix=f"replaced-{stamp}-", dir=home)) if _present(home) else None
    if aside:
        for name in _present(home):
            (home / name).rename(aside / name)
    for name in reversed(_present(staging)):  # the database last: with it, a gateway could start
        (staging / name).rename(home / name)
    return aside
