"""Settles an uncertain delivery by asking the platform whether it has the message."""

from collections.abc import Sequence
from datetime import timedelta

from adapters.outbound import Delivered
from config.ids import DeliveryId
from notifications.model import State
from notifications.outbox import outcomes, records
from notifications.outbox.outcomes import Overseer
from notifications.outbox.records import PartRecord
from storage.transactions import Reader, Transaction

PAUSES = (10, 45)  # seconds after each miss: the request may still have been on its way


def in_doubt(reader: Reader, delivery_id: DeliveryId) -> list[PartRecord]:
    return [part for part in records.parts_of(reader, delivery_id) if part.state is State.UNCERTAIN]


def record(
    tx: Transaction,
    delivery_id: DeliveryId,
    found: Sequence[tuple[PartRecord, Delivered]],
    overseer: Overseer,
) -> None:
    delivery = records.find(tx, delivery_id)
    if delivery is None or delivery.settled_by:
        return
    for part, sent in found:
        records.change_part(tx, part, state=State.DELIVERED, detail=None, **vars(sent))
    worst = outcomes.decisive(records.parts_of(tx, delivery_id))
    look_at = None
    if worst.state is State.UNCERTAIN and delivery.looks < len(PAUSES):
        look_at = tx.now + timedelta(seconds=PAUSES[delivery.looks])
    # Revisions could not be shown while the message had no id.
    is_stale = delivery.stale or bool(found and delivery.revision)
    records.change(tx, delivery, looks=delivery.looks + 1, look_at=look_at, stale=is_stale)
    if look_at is None:
        overseer.delivery_settled(tx, outcomes.set_state(tx, delivery, worst.state, worst.detail))
