"""A delivery and its parts, as they are stored."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, Row, bindparam, select

from adapters.message import File, Message, Paragraph
from adapters.outbound import Delivered, Part, Target
from config.addresses import Address
from config.ids import DeliveryId, DestinationId, RunId
from config.phrases import Phrase
from notifications.model import Fallback, State
from notifications.tables import deliveries, files, parts
from storage.destinations import destinations
from storage.transactions import Reader, Transaction

# Built once, since each letter runs them. An update sets the columns that it is given values for.
OF: BindParameter[str] = bindparam("of")
_FIND = select(deliveries, destinations.c.address).join(destinations).where(deliveries.c.id == OF)
_PARTS = (
    select(parts).where(parts.c.delivery_id.in_(bindparam("ids", expanding=True))).order_by(parts.c.number)
)
_CHANGE = deliveries.update().where(deliveries.c.id == OF)
_CHANGE_PART = parts.update().where(parts.c.delivery_id == OF, parts.c.number == bindparam("at"))


@dataclass(frozen=True, kw_only=True)
class PartRecord:
    """One platform message: a stretch of the text, or a file."""

    delivery_id: DeliveryId
    number: int
    slot: int | None = None
    """Which of the rendered parts it shows. None for a file, and for a message that was replaced."""
    body: Part | None = None
    file: int | None = None
    state: State = State.REQUESTED
    detail: Phrase | None = None
    attempts: int = 0
    in_flight: bool = False
    """An attempt is committed and its answer is not."""
    attempted_at: datetime | None = None
    sent_to: str | None = None
    thread: str | None = None
    chat: str | None = None
    message_id: str | None = None

    @classmethod
    def from_row(cls, row: Row[Any]) -> "PartRecord":
        values: dict[str, Any] = row._asdict() | {"state": State(row.state)}
        return cls(**values)

    @property
    def key(self) -> str:
        return f"{self.delivery_id}_{self.number}"

    @property
    def target(self) -> Target:
        assert self.sent_to is not None, "it has not been attempted"
        return Target(Address.stored(self.sent_to), self.thread)

    @property
    def sent(self) -> Delivered | None:
        if self.chat is None or self.message_id is None:
            return None
        return Delivered(self.chat, self.message_id)


@dataclass(frozen=True, kw_only=True)
class Delivery:
    serial: int
    id: DeliveryId
    route: str
    event: str
    run_id: RunId | None
    alert_id: str | None
    destination_id: DestinationId
    addressed_to: Address
    to: Address
    """Where that chat is now."""
    thread: str | None
    under: DeliveryId | None
    instead_of: DeliveryId | None
    """The refused delivery whose letter this one brings, and whose revisions it follows."""
    carried_by: DeliveryId | None
    """The delivery whose message stands for this one too."""
    preface: tuple[Paragraph, ...] | None
    message: Message
    fallback: Fallback | None
    state: State
    detail: Phrase | None
    revision: int
    stale: bool
    """The platform may be showing an older revision."""
    setbacks: int
    """Requests in a row that were put off."""
    set_back_at: datetime | None
    """When its sending began to be put off, for as long as that lasts."""
    looks: int
    look_at: datetime | None
    """When to ask the platform about its uncertain parts."""
    held_until: datetime | None
    due_at: datetime
    give_up_at: datetime
    created_at: datetime
    settled_at: datetime | None
    settled_by: str | None
    """The person who resent it or marked it delivered."""
    prune_at: datetime | None
    """None once its words and files are gone."""


def find(reader: Reader, delivery_id: DeliveryId) -> Delivery | None:
    """None once its run has been deleted, which can happen between any two steps."""
    row = reader.first(_FIND, of=delivery_id)
    if row is None:
        return None
    values: dict[str, Any] = row._asdict()
    del values["address"]
    values.update(state=State(row.state), addressed_to=Address.stored(row.addressed_to), to=address_now(row))
    return Delivery(**values)


def address_now(row: Row[Any]) -> Address:
    """Of a delivery's row that is joined to its destination's."""
    return replace(Address.stored(row.address), topic=Address.stored(row.addressed_to).topic)


def with_those_carried(delivery_id: DeliveryId | BindParameter[str]) -> ColumnElement[bool]:
    return (deliveries.c.id == delivery_id) | (deliveries.c.carried_by == delivery_id)


def parts_of(reader: Reader, *delivery_ids: DeliveryId) -> list[PartRecord]:
    return [PartRecord.from_row(row) for row in reader.all(_PARTS, ids=delivery_ids)]


def files_of(reader: Reader, delivery_id: DeliveryId) -> dict[int, File]:
    """Those that have not been delivered, by number."""
    rows = reader.all(select(files).where(files.c.delivery_id == delivery_id).order_by(files.c.number))
    return {row.number: File(row.name, row.media_type, row.content) for row in rows}


def change(tx: Transaction, delivery: Delivery, **values: object) -> None:
    tx.execute(_CHANGE, of=delivery.id, **values)


def change_part(tx: Transaction, part: PartRecord, **values: Any) -> PartRecord:
    tx.execute(_CHANGE_PART, of=part.delivery_id, at=part.number, **values)
    return replace(part, **values)
