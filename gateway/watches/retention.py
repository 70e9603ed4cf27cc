"""A check is deleted once its watch has let go of it and what it posted is old, so storage stays bounded."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, select

from config.ids import RunId
from gateway.watches.tables import checks
from notifications.model import KEPT_FOR
from notifications.retention import forget_run
from storage.runs import life
from storage.runs.files import RESULT
from storage.runs.model import ENDED
from storage.runs.tables import files, runs, steps
from storage.transactions import Reader, Transaction

_AT_A_TIME = 20


def hold(tx: Transaction, watch_id: str, check: RunId) -> None:
    tx.insert(checks, run_id=check, watch_id=watch_id, kept_until=tx.now)


def keep_for_a_while(tx: Transaction, check: RunId) -> None:
    """It posted something, so its receipts and its Get report button have to last."""
    tx.execute(checks.update().where(checks.c.run_id == check).values(kept_until=tx.now + KEPT_FOR))


def keep_for_good(tx: Transaction, check: RunId) -> None:
    tx.execute(checks.delete().where(checks.c.run_id == check))


def let_go(tx: Transaction, watch_id: str, *, but: Collection[RunId] = (), only: RunId | None = None) -> None:
    """Of each check, only its result is left until it is deleted."""
    which = checks.c.run_id == only if only else checks.c.run_id.not_in(but)
    update = checks.update().where(checks.c.watch_id == watch_id, which).values(watch_id=None)
    for check in tx.values(update.returning(checks.c.run_id)):
        _strip(tx, check, files.c.name != RESULT)


def slim(tx: Transaction, check: RunId, file: str) -> None:
    """For a check that is held only for the texts of some pages."""
    _strip(tx, check, files.c.name == file)


def expired(reader: Reader) -> list[RunId]:
    conditions = (checks.c.watch_id.is_(None), checks.c.kept_until <= reader.now, runs.c.status.in_(ENDED))
    return [*reader.values(select(checks.c.run_id).join(runs).where(*conditions).limit(_AT_A_TIME))]


def delete_expired(tx: Transaction) -> None:
    for check in expired(tx):
        forget_run(tx, check)
        tx.execute(runs.delete().where(runs.c.id == check))


def _strip(tx: Transaction, check: RunId, unwanted: ColumnElement[bool]) -> None:
    tx.execute(steps.delete().where(steps.c.run_id == check))
    tx.execute(files.delete().where(files.c.run_id == check, unwanted))
    life.recount(tx, check)
