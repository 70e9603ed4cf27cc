"""What is let go: old alerts, the content of old deliveries, and all that belongs to a deleted run."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select

from adapters.message import Message
from config.ids import DeliveryId, RunId
from config.phrases import say
from notifications.model import KEPT_FOR, State
from notifications.outbox import records
from notifications.outbox.posting import OUTBOX_CHANGED
from notifications.tables import alerts, deliveries, files, parts
from storage.transactions import Reader, Transaction

AT_ONCE = 500  # commands wait behind this write


def is_due(reader: Reader) -> bool:
    return bool(_old_alerts(reader) or _old_deliveries(reader))


def prune(tx: Transaction) -> None:
    tx.execute(alerts.delete().where(alerts.c.id.in_(_old_alerts(tx))))
    old = _old_deliveries(tx)
    tx.execute(files.delete().where(files.c.delivery_id.in_(old)))
    tx.execute(parts.update().where(parts.c.delivery_id.in_(old)).values(body=None))
    emptied = {"message": Message(()), "preface": None, "fallback": None, "stale": False, "prune_at": None}
    tx.execute(deliveries.update().where(deliveries.c.id.in_(old)).values(emptied))


def forget_run(tx: Transaction, run_id: RunId) -> None:
    """Its alerts, its receipts and its unsent messages. What has reached a chat stays there."""
    its_own = deliveries.c.run_id == run_id
    for carrier in set(
        tx.values(select(func.coalesce(deliveries.c.carried_by, deliveries.c.id)).where(its_own))
    ):
        _leave_the_group(tx, carrier, deliveries.c.run_id.is_distinct_from(run_id))
    tx.execute(deliveries.delete().where(its_own))
    tx.execute(alerts.delete().where(alerts.c.run_id == run_id))
    tx.announce(OUTBOX_CHANGED)


def withdraw(tx: Transaction, route: str) -> None:
    """For a route that is removed. A request that is under way is left to end."""
    under_way = select(parts.c.delivery_id).where(parts.c.in_flight)
    waiting = deliveries.update().where(
        deliveries.c.state == State.REQUESTED,
        deliveries.c.route == route,
        func.coalesce(deliveries.c.carried_by, deliveries.c.id).not_in(under_way),
    )
    why = say("receipt.route_removed")
    tx.execute(
        waiting.values(state=State.SILENCED, detail=why, settled_at=tx.now, set_back_at=None, stale=False)
    )


def _leave_the_group(tx: Transaction, carrier: DeliveryId, stays: ColumnElement[bool]) -> None:
    """A message that stands for several alerts holds this run's words, and is the others' receipt."""
    group = records.with_those_carried(carrier)
    others = tx.values(select(deliveries.c.id).where(group, stays).order_by(deliveries.c.serial))
    if not others:
        return
    its_parts = parts.c.delivery_id == carrier
    stored = records.parts_of(tx, carrier)
    tx.execute(deliveries.update().where(group).values(carried_by=None))
    if all(part.state is State.REQUESTED and not part.in_flight for part in stored):
        tx.execute(parts.delete().where(its_parts))  # it is put together anew
        return
    unsent = parts.update().where(its_parts, parts.c.state == State.REQUESTED)
    why = say("receipt.run_deleted")
    tx.execute(unsent.where(parts.c.in_flight).values(state=State.UNCERTAIN, detail=why, in_flight=False))
    tx.execute(unsent.values(state=State.REFUSED, detail=why))
    tx.execute(parts.update().where(its_parts).values(delivery_id=others[0], body=None))
    tx.execute(deliveries.update().where(deliveries.c.id.in_(others[1:])).values(carried_by=others[0]))


def _old_alerts(reader: Reader) -> Sequence[str]:
    """A warning that is active stays."""
    is_over = alerts.c.episode.is_(None)
    return reader.values(
        select(alerts.c.id).where(alerts.c.raised_at < reader.now - KEPT_FOR, is_over).limit(AT_ONCE)
    )


def _old_deliveries(reader: Reader) -> Sequence[DeliveryId]:
    is_old = deliveries.c.prune_at < reader.now, deliveries.c.state != State.REQUESTED
    return reader.values(select(deliveries.c.id).where(*is_old).limit(AT_ONCE))
