"""What the outbox has to do, most urgent first."""

from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any

from sqlalchemy import Row, Select, bindparam, select, union_all

from config.addresses import Address
from config.ids import DeliveryId, DestinationId
from notifications.model import State
from notifications.outbox.records import address_now
from notifications.tables import deliveries
from storage.destinations import destinations
from storage.schema import Moment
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

    @property
    def chat_names(self) -> set[DestinationId | Address]:
        """A chat that has moved can have two ids under one address, or one id under two."""
        return {self.destination_id, self.to.whole_chat}


def _waiting() -> Select[Any]:
    column, now = deliveries.c, bindparam("now", type_=Moment)
    is_released = column.held_until.is_(None) | (column.held_until <= now)
    in_line = column.state == State.REQUESTED, column.carried_by.is_(None), is_released
    # One look into the index for each chat, however long its line is.
    chat = destinations.alias()
    head = select(column.serial).where(*in_line, column.destination_id == chat.c.id).order_by(column.serial)
    heads = select(head.limit(1).correlate(chat).scalar_subquery()).select_from(chat)
    is_stale = (column.stale == True) & (column.state != State.REQUESTED)  # noqa: E712 - uses the index
    # As one condition with ORs, this would read every delivery that there has ever been.
    serials = union_all(
        heads,
        select(column.serial).where(column.look_at <= now).correlate(None),
        select(column.serial).where(is_stale).correlate(None),
    )
    place = column.destination_id, column.addressed_to, destinations.c.address
    facts = select(column.id, column.state, column.setbacks, column.due_at, column.look_at, *place)
    return facts.join(destinations).where(column.serial.in_(serials)).order_by(column.serial)


_WAITING = _waiting()  # built once, since it is asked several times a second


def jobs(reader: Reader) -> list[Job]:
    """Each destination's next letter, whether or not it is due, and the look-ups and edits that wait."""
    found = [_job(row, reader.now) for row in reader.all(_WAITING, now=reader.now)]
    # Edits take turns: the message that has waited longest since its last one is first.
    return sorted(found, key=lambda job: (job.errand, job.due_at if job.errand is Errand.EDIT else 0))


def _job(row: Row[Any], now: datetime) -> Job:
    # Only a setback makes it wait, so that a clock which is put back holds up nothing.
    due_at = row.due_at if row.setbacks else min(row.due_at, now)
    if row.state == State.REQUESTED:
        errand = Errand.SEND
    elif row.look_at and row.look_at <= now:
        errand, due_at = Errand.LOOK, row.look_at
    else:
        errand = Errand.EDIT
    return Job(errand, row.id, row.destination_id, address_now(row), due_at)
