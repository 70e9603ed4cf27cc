"""How our messages and the platform's relate: what a letter goes under, and what a reply answers."""

from collections.abc import Sequence

from sqlalchemy import select

from config.addresses import Address
from config.ids import RunId
from notifications.outbox import records
from notifications.outbox.records import Delivery, PartRecord
from notifications.tables import deliveries, parts
from storage.transactions import Reader

_INVITE_A_REPLY = ("run.completed", "run.partial", "run.waiting")


def has_moved(was: Address, now: Address) -> bool:
    """A direct chat has two names, and never moves."""
    return was.chat != now.chat and now.person is None


def thread_for(reader: Reader, delivery: Delivery, to: Address) -> str | None:
    """A message's id means nothing in another chat, so a thread ends when its chat moves."""
    if delivery.thread and not has_moved(delivery.addressed_to, to):
        return delivery.thread
    earlier = records.find(reader, delivery.under) if delivery.under else None
    if earlier is None:
        return None
    first = (part for part in records.parts_of(reader, earlier.id) if part.slot == 0 and _is_in(part, to))
    return thread_for(reader, earlier, to) or next((part.message_id for part in first), None)


def run_behind(reader: Reader, address: Address, message_ids: Sequence[str]) -> RunId | None:
    """The run that a reply is about, given the messages that it answers, nearest first.

    A reply that names only its thread is about the latest report or gate in that thread.
    """
    for message_id in message_ids:
        latest = (
            select(parts)
            .join(deliveries)
            .where(parts.c.thread == message_id, deliveries.c.event.in_(_INVITE_A_REPLY))
        )
        itself = select(parts).where(parts.c.message_id == message_id)
        for row in (*reader.all(latest.order_by(deliveries.c.serial.desc())), *reader.all(itself)):
            part = PartRecord.from_row(row)
            if _is_in(part, address) and (run_id := _only_run_of(reader, part)):
                return run_id
    return None


def _only_run_of(reader: Reader, part: PartRecord) -> RunId | None:
    """A message that groups the alerts of several runs leads to none of them."""
    query = select(deliveries.c.run_id).where(records.with_those_carried(part.delivery_id))
    run_ids: set[RunId | None] = set(reader.values(query))
    return run_ids.pop() if len(run_ids) == 1 else None


def _is_in(part: PartRecord, address: Address) -> bool:
    """A chat may be named as we addressed it, or by the id under which the platform filed the message."""
    if part.sent is None or part.target.address.platform != address.platform:
        return False
    return part.target.address.chat == address.chat or part.chat in (address.chat, address.topic)
