"""Putting letters into the outbox. This runs inside callers' transactions, so it only stores."""

from datetime import datetime, timedelta

from adapters.message import Message
from config.clock import zoned_time
from config.ids import DeliveryId, new_id
from config.phrases import Phrase, say
from notifications.model import KEPT_FOR, Letter, State
from notifications.tables import deliveries, files
from storage import destinations
from storage.transactions import Transaction

OUTBOX_CHANGED = "outbox"
PATIENCE = timedelta(hours=24)


def post(tx: Transaction, letter: Letter) -> DeliveryId:
    return store(tx, letter, State.REQUESTED, detail=letter.held_until and held(letter.held_until))


def held(until: datetime) -> Phrase:
    return say("receipt.held", until=zoned_time(until, str(until.tzinfo)))


def silence(tx: Transaction, letter: Letter, why: Phrase) -> DeliveryId:
    """Keep a receipt for a letter that is not to be sent."""
    return store(tx, letter, State.SILENCED, detail=why, settled_at=tx.now)


def revise(tx: Transaction, delivery: DeliveryId, message: Message) -> None:
    """Have the delivery show `message` from now on. Revisions that it overtakes are never sent."""
    with_its_fallback = (deliveries.c.id == delivery) | (deliveries.c.instead_of == delivery)
    revised = deliveries.update().where(with_its_fallback, deliveries.c.state != State.SILENCED)
    following = deliveries.c.revision + 1
    moments = {"give_up_at": tx.now + PATIENCE, "prune_at": tx.now + KEPT_FOR}
    tx.execute(revised.values(message=message, revision=following, stale=True, **moments))
    tx.announce(OUTBOX_CHANGED)


def store(tx: Transaction, letter: Letter, state: State, **columns: object) -> DeliveryId:
    delivery_id, due_at = DeliveryId(new_id("d")), letter.held_until or tx.now
    tx.insert(
        deliveries,
        id=delivery_id,
        route=letter.route,
        event=letter.event,
        run_id=letter.run_id,
        alert_id=letter.alert_id,
        destination_id=destinations.ensure(tx, letter.to),
        addressed_to=str(letter.to),
        thread=letter.thread,
        under=letter.under,
        message=letter.message,
        fallback=letter.fallback,
        state=state,
        revision=0,
        stale=False,
        setbacks=0,
        looks=0,
        held_until=letter.held_until,
        due_at=due_at,
        give_up_at=due_at + PATIENCE,
        created_at=tx.now,
        prune_at=due_at + KEPT_FOR,
        **columns,
    )
    for number, file in enumerate(letter.files):
        tx.insert(files, delivery_id=delivery_id, number=number, **vars(file))
    tx.announce(OUTBOX_CHANGED)
    return delivery_id
