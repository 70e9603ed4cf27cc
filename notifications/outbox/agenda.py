"""What the outbox has to do, most urgent first."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum

from sqlalchemy import func, select

from config.addresses import Address
from config.ids import DeliveryId, DestinationId
from notifications.model import State
from notifications.outbox.records import address_now
from notifications.tables import deliveries
from storage.destinations import destinations
from storage.transactions import Reader


class Errand(IntEnum):
    LOOK = 0  # before a send, which may want the id of the message that is looked for
    SEND = 1
    EDIT = 2


@dataclass(frozen=True)
class Job:
    errand: Errand
    delivery_id: DeliveryId
    destination_id: DestinationId
    to: Address
    due_at: datetime


def jobs(reader: Reader) -> list[Job]:
    """Each destination's next letter, whether or not it is due, and the look-ups and edits that wait."""
    column = deliveries.c
    is_released = column.held_until.is_(None) | (column.held_until <= reader.now)
    in_line = column.state == State.REQUESTED, column.carried_by.is_(None), is_released
    heads = select(func.min(column.serial)).where(*in_line).group_by(column.destination_id)
    is_head, is_to_look = column.serial.in_(heads.correlate(None)), column.look_at <= reader.now
    is_stale = (column.stale == True) & (column.state != State.REQUESTED)  # noqa: E712 - uses the index
    facts = column.id, column.destination_id, column.addressed_to, column.state, column.look_at, column.due_at
    query = select(*facts, destinations.c.address).join(destinations).where(is_head | is_to_look | is_stale)

    found = []
    for row in reader.all(query.order_by(column.serial)):
        if row.state == State.REQUESTED:
            errand, due_at = Errand.SEND, row.due_at
        elif row.look_at and row.look_at <= reader.now:
            errand, due_at = Errand.LOOK, row.look_at
        else:
            errand, due_at = Errand.EDIT, row.due_at
        found.append(Job(errand, row.id, row.destination_id, address_now(row), due_at))
    # Edits take turns: the message that has waited longest since its last one is first.
    return sorted(found, key=lambda job: (job.errand, job.due_at if job.errand is Errand.EDIT else 0))
