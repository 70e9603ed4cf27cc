"""Turns a delivery's message into the parts that are stored and sent."""

from dataclasses import replace

import structlog
from sqlalchemy import select

from adapters.outbound import Part
from adapters.port import CanUpload
from notifications.model import State
from notifications.outbox import records
from notifications.outbox.carrier import Carrier
from notifications.outbox.records import Delivery, PartRecord
from notifications.tables import files, parts
from storage.transactions import Transaction

log = structlog.get_logger()

_FILE_NUMBERS = select(files.c.number).where(files.c.delivery_id == records.OF).order_by(files.c.number)


def render(adapter: Carrier, delivery: Delivery) -> list[Part]:
    """Nothing, if it cannot be rendered: one bad message must not block its destination."""
    message = delivery.message
    try:
        return adapter.render(replace(message, blocks=(*(delivery.preface or ()), *message.blocks)))
    except Exception:
        log.exception("message not rendered", delivery=delivery.id)
        return []


def lay_out(tx: Transaction, delivery: Delivery, adapter: Carrier, stored: list[PartRecord]) -> None:
    """Bring the unsent parts in line with the message. Those that have left stay as they are."""
    unsent = [part.number for part in stored if part.state is State.REQUESTED and part.slot is not None]
    wanted = dict(enumerate(render(adapter, delivery)))
    for part in stored:
        body = None if part.slot is None else wanted.pop(part.slot, None)
        if body and part.number in unsent:
            records.change_part(tx, part, body=body)
            unsent.remove(part.number)
    if unsent:
        tx.execute(parts.delete().where(parts.c.delivery_id == delivery.id, parts.c.number.in_(unsent)))

    blank = PartRecord(delivery_id=delivery.id, number=0)
    added = [replace(blank, slot=slot, body=body) for slot, body in wanted.items()]
    if not stored and isinstance(adapter, CanUpload):
        added += [replace(blank, file=number) for number in tx.values(_FILE_NUMBERS, of=delivery.id)]
    for number, part in enumerate(added, start=stored[-1].number + 1 if stored else 1):
        tx.insert(parts, **vars(part) | {"number": number})
