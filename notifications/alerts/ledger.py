"""The alerts that were raised, and the episodes of trouble that are still open."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, select

from config.ids import DeliveryId, RunId, new_id
from notifications.model import Notice
from notifications.outbox.records import with_those_carried
from notifications.tables import alerts, deliveries
from storage.listing import newest_first
from storage.runs import queries
from storage.runs.model import Run
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction

# Any text sorts after the empty one. SQLite would answer IS NOT NULL by reading every alert.
IS_OPEN = alerts.c.episode > ""
_NAMED = alerts.c.episode.in_(bindparam("episodes", expanding=True))
_CLOSE = alerts.update().where(_NAMED).values(episode=None).returning(alerts.c.event)


@dataclass(frozen=True)
class Alert:
    id: str
    notice: Notice
    run: Run | None
    raised_at: datetime
    is_active: bool = False
    """Its trouble has not ended."""


def enter(tx: Transaction, notice: Notice, run: Run | None, episode: str | None) -> Alert | None:
    """None when the episode is open already."""
    alert = Alert(new_id("a"), notice, run, tx.now, episode is not None)
    row = {"event": notice.event, "run_id": run.id if run else None, "notice": notice, "episode": episode}
    return alert if tx.insert_if_new(alerts, id=alert.id, raised_at=tx.now, **row) else None


def close(tx: Transaction, *episodes: str) -> Sequence[str]:
    """Returns the events that opened those of them that were open."""
    return tx.values(_CLOSE, episodes=episodes)


def open_episodes(reader: Reader, *kinds: str, run_id: RunId | None = None) -> set[str]:
    """An episode is named `kind:subject`."""
    query = select(alerts.c.episode).where(IS_OPEN if run_id is None else alerts.c.run_id == run_id)
    return {each for each in reader.values(query) if each and each.partition(":")[0] in kinds}


def page(
    reader: Reader, *conditions: ColumnElement[bool], before: int | None = None, limit: int = 50
) -> tuple[list[Alert], str | None]:
    rows, following = newest_first(reader, select(alerts).where(*conditions), alerts.c.serial, before, limit)
    return _alerts(reader, rows), following


def behind(reader: Reader, *conditions: ColumnElement[bool]) -> list[Alert]:
    """The alerts of such deliveries, oldest first."""
    query = select(alerts).join(deliveries, deliveries.c.alert_id == alerts.c.id).where(*conditions)
    return _alerts(reader, reader.all(query.order_by(deliveries.c.serial)))


def carried_by(reader: Reader, delivery_id: DeliveryId) -> list[Alert]:
    """The alerts that a delivery's message stands for."""
    return behind(reader, with_those_carried(delivery_id))


def not_yet_on(route: str) -> ColumnElement[bool]:
    """For `behind`: the alert has no delivery on that route."""
    other = deliveries.alias()
    return ~select(other.c.id).where(other.c.alert_id == alerts.c.id, other.c.route == route).exists()


def _alerts(reader: Reader, rows: Sequence[Row[Any]]) -> list[Alert]:
    ids = {row.run_id for row in rows if row.run_id}
    about = {run.id: run for run in queries.matching(reader, runs.c.id.in_(ids))} if ids else {}
    return [
        Alert(row.id, row.notice, about.get(row.run_id), row.raised_at, row.episode is not None)
        for row in rows
    ]
