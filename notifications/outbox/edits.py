"""Brings a message that has been sent up to its newest revision. An edit is safe to repeat, so nothing
is committed before it: the delivery stays stale until the platform has taken the last one."""

from dataclasses import dataclass

from adapters.message import Message, Paragraph, Text
from adapters.outbound import Delivered, Moved, Part, Refused, RetryLater, SendResult
from adapters.port import CanEdit
from config.ids import DeliveryId
from config.phrases import say
from notifications.model import State
from notifications.outbox import layout, outcomes, records, threads
from notifications.outbox.carrier import Carrier
from notifications.outbox.records import Delivery, PartRecord
from storage import destinations
from storage.transactions import Reader, Transaction

_LEFT_OVER = Message((Paragraph((Text("…"),)),))  # for a part that a shorter revision has no use for


@dataclass(frozen=True)
class Edit:
    part: PartRecord
    sent: Delivered
    body: Part


@dataclass(frozen=True)
class Revision:
    delivery: Delivery
    edits: tuple[Edit, ...] = ()
    has_grown: bool = False
    """It needs more parts than were sent."""
    left_behind: tuple[PartRecord, ...] = ()
    """Sent before the chat moved. In the new chat, their ids are those of other messages."""


def plan(reader: Reader, delivery_id: DeliveryId, adapter: Carrier | None) -> Revision | None:
    delivery = records.find(reader, delivery_id)
    if delivery is None:
        return None
    can_edit = isinstance(adapter, CanEdit) and delivery.state is not State.REFUSED
    bodies = layout.render(adapter, delivery) if adapter and can_edit else []
    if not (adapter and bodies):
        return Revision(delivery)
    shown = {part.slot: part for part in records.parts_of(reader, delivery_id) if part.slot is not None}
    if moved := [part for part in shown.values() if _is_left_behind(part, delivery)]:
        return Revision(delivery, has_grown=True, left_behind=tuple(moved))
    edits = []
    for slot, part in shown.items():
        body = bodies[slot] if slot < len(bodies) else adapter.render(_LEFT_OVER)[0]
        if part.sent and part.body != body:
            edits.append(Edit(part, part.sent, body))
    return Revision(delivery, tuple(edits), has_grown=any(slot not in shown for slot in range(len(bodies))))


def _is_left_behind(part: PartRecord, delivery: Delivery) -> bool:
    return part.sent is not None and threads.has_moved(part.target.address, delivery.to)


def record(tx: Transaction, revision: Revision, answer: SendResult) -> None:
    """The answer is to the revision's first edit."""
    delivery, edit = revision.delivery, revision.edits[0]
    match answer:
        case Delivered():
            records.change_part(tx, edit.part, body=edit.body)
            if len(revision.edits) == 1:
                finish(tx, revision)
        case Moved() | Refused("gone"):
            if isinstance(answer, Moved):
                destinations.move(tx, edit.part.target.address, answer.new)
            records.change_part(tx, edit.part, slot=None)
            outcomes.set_state(tx, delivery, State.REQUESTED, None)
        case RetryLater() if due_at := outcomes.retry_at(tx.now, delivery, answer):
            records.change(tx, delivery, due_at=due_at, setbacks=delivery.setbacks + 1)
        case _:
            if delivery.state is State.DELIVERED:
                records.change(tx, delivery, detail=say("receipt.not_edited", why=answer.why))
            finish(tx, Revision(delivery))


def finish(tx: Transaction, revision: Revision) -> None:
    """No edit is left for this revision, though a newer one may have been stored meanwhile."""
    delivery = records.find(tx, revision.delivery.id)
    if delivery is None:
        return
    for part in revision.left_behind:
        records.change_part(tx, part, slot=None)
    is_stale = revision.has_grown or delivery.revision != revision.delivery.revision
    records.change(tx, delivery, stale=is_stale, setbacks=0, due_at=tx.now)
    if revision.has_grown:
        outcomes.set_state(tx, delivery, State.REQUESTED, None)
