"""The alerts that were raised, and the episodes of trouble that are still open."""

from dataclasses import dataclass

from sqlalchemy import select

from config.ids import DeliveryId, new_id
from notifications.model import Notice
from notifications.outbox.records import with_those_carried
from notifications.tables import alerts, deliveries
from storage.runs import queries
from storage.runs.model import Run
from storage.transactions import Reader, Transaction


@dataclass(frozen=True)
class Alert:
    id: str
    notice: Notice
    run: Run | None


def enter(tx: Transaction, notice: Notice, run: Run | None, episode: str | None) -> Alert | None:
    """None when the episode is open already."""
    alert = Alert(new_id("a"), notice, run)
    row = {"event": notice.event, "run_id": run.id if run else None, "notice": notice, "episode": episode}
    return alert if tx.insert_if_new(alerts, id=alert.id, raised_at=tx.now, **row) else None


def close(tx: Transaction, episode: str) -> str | None:
    """Returns the event that opened the episode, if it was open."""
    closing = alerts.update().where(alerts.c.episode == episode).values(episode=None)
    event: str | None = tx.value(closing.returning(alerts.c.event))
    return event


def open_among(reader: Reader, episodes: list[str]) -> set[str]:
    return set(reader.values(select(alerts.c.episode).where(alerts.c.episode.in_(episodes))))


def carried_by(reader: Reader, delivery_id: DeliveryId) -> list[Alert]:
    """The alerts that a delivery's message stands for, oldest first."""
    query = select(alerts).join(deliveries, deliveries.c.alert_id == alerts.c.id)
    rows = reader.all(query.where(with_those_carried(delivery_id)).order_by(deliveries.c.serial))
    return [
        Alert(row.id, row.notice, queries.find(reader, row.run_id) if row.run_id else None) for row in rows
    ]


def has_taken(reader: Reader, alert: Alert, route: str) -> bool:
    taken = select(deliveries.c.id).where(deliveries.c.alert_id == alert.id, deliveries.c.route == route)
    return reader.first(taken) is not None
