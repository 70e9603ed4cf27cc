"""What became of each message. See docs/alerts.md."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, select

from config.addresses import Address
from config.errors import Invalid, NotFound
from config.ids import DeliveryId, RunId
from config.phrases import Phrase, say
from config.spelling import suggestion
from notifications.model import State
from notifications.outbox import records
from notifications.tables import deliveries
from storage.destinations import destinations
from storage.listing import newest_first
from storage.transactions import Reader

_SHOWN = (
    "id route event run_id addressed_to carried_by state detail created_at settled_at settled_by alert_id"
)
NEEDS_A_PERSON = deliveries.c.state.in_((State.UNCERTAIN, State.REFUSED)) & deliveries.c.settled_by.is_(None)


@dataclass(frozen=True)
class PartReceipt:
    number: int
    is_file: bool
    state: State
    detail: Phrase | None
    message_id: str | None
    attempts: int
    attempted_at: datetime | None


@dataclass(frozen=True)
class Receipt:
    id: DeliveryId
    route: str
    event: str
    run: RunId | None
    to: Address
    state: State
    detail: Phrase | None
    parts: tuple[PartReceipt, ...]
    """Empty until the first attempt. Alerts that went out as one message have the same parts."""
    created_at: datetime
    settled_at: datetime | None
    settled_by: str | None
    """The person who resent it or marked it delivered."""
    alert: str | None

    @property
    def needs_a_person(self) -> bool:
        return self.state in (State.UNCERTAIN, State.REFUSED) and self.settled_by is None

    @property
    def message_ids(self) -> tuple[str, ...]:
        return tuple(part.message_id for part in self.parts if part.message_id is not None)

    @property
    def attempts(self) -> int:
        return sum(part.attempts for part in self.parts)


def page(
    reader: Reader,
    *conditions: ColumnElement[bool],
    run: str | None = None,
    route: str | None = None,
    state: str | None = None,
    before: str | None = None,
    limit: int = 50,
) -> tuple[list[Receipt], str | None]:
    shown = (deliveries.c[name] for name in _SHOWN.split())
    query = select(deliveries.c.serial, *shown, destinations.c.address).join(destinations).where(*conditions)
    if run is not None:
        query = query.where(deliveries.c.run_id == run)
    if route is not None:
        query = query.where(deliveries.c.route == route.replace("\0", ""))  # PostgreSQL refuses a NUL
    if state is not None:
        query = query.where(deliveries.c.state == _state(state))
    cursor = None if before is None else _serial(before)
    rows, following = newest_first(reader, query, deliveries.c.serial, cursor, limit)

    parts = _parts_by_delivery(reader, [row.carried_by or row.id for row in rows])
    receipts = [
        Receipt(
            id=row.id,
            route=row.route,
            event=row.event,
            run=row.run_id,
            to=records.address_now(row),
            state=State(row.state),
            detail=row.detail,
            parts=tuple(parts[row.carried_by or row.id]),
            created_at=row.created_at,
            settled_at=row.settled_at,
            settled_by=row.settled_by,
            alert=row.alert_id,
        )
        for row in rows
    ]
    return receipts, following


def get(reader: Reader, delivery_id: str) -> Receipt:
    if delivery_id.isprintable() and (found := page(reader, deliveries.c.id == delivery_id)[0]):
        return found[0]
    raise NotFound(say("receipt.no_such_delivery", typed=delivery_id[:40]))


def _parts_by_delivery(reader: Reader, ids: list[DeliveryId]) -> defaultdict[DeliveryId, list[PartReceipt]]:
    found = defaultdict(list)
    for part in records.parts_of(reader, *ids):
        is_file = part.file is not None
        found[part.delivery_id].append(
            PartReceipt(
                part.number,
                is_file,
                part.state,
                part.detail,
                part.message_id,
                part.attempts,
                part.attempted_at,
            )
        )
    return found


def _state(typed: str) -> State:
    try:
        return State(typed.strip().lower())
    except ValueError:
        raise Invalid(say("receipt.unknown_state", typed=typed, mend=suggestion(typed, State))) from None


def _serial(cursor: str) -> int:
    if not (cursor.isdecimal() and len(cursor) <= 18):
        raise Invalid(say("receipt.bad_cursor", typed=cursor))
    return int(cursor)
