"""What a person can do about a delivery that the outbox has given up on. See docs/alerts.md."""

from sqlalchemy import select

from adapters.message import paragraph_of
from config.errors import Conflict
from config.ids import DeliveryId
from config.phrases import Phrase, say, sentences
from notifications import receipts
from notifications.alerts import ledger
from notifications.alerts.mishaps import unsettled_episode
from notifications.model import Letter, State
from notifications.outbox import outcomes, records, threads
from notifications.outbox.outcomes import Overseer
from notifications.outbox.records import Delivery
from notifications.tables import deliveries, parts
from storage.transactions import Transaction

_UNSETTLED = {State.UNCERTAIN, State.REFUSED}


def resend(tx: Transaction, overseer: Overseer, delivery_id: str, by: str) -> DeliveryId:
    """The copy is a delivery of its own. The first keeps its state, since that is still all that is known."""
    delivery = _claim(tx, delivery_id, by)
    if delivery.prune_at is None:
        raise Conflict(say("receipt.pruned", delivery=delivery.id))
    preface = delivery.preface or ()
    marker = paragraph_of(say("receipt.possible_repeat"), overseer.language_of(tx, delivery.to))
    states = {part.state for part in records.parts_of(tx, delivery.id)}
    if states - {State.REFUSED} and marker not in preface:
        preface = (marker, *preface)
    group = tx.values(
        select(deliveries.c.id).where(records.with_those_carried(delivery.id)).order_by("serial")
    )
    copies = []
    for first in filter(None, (records.find(tx, each) for each in group)):
        letter = Letter(
            first.to,
            first.message,
            first.event,
            thread=threads.thread_for(tx, first, first.to),
            alert_id=first.alert_id,
            held_until=tx.now if len(group) > 1 else None,  # so that they go out as one message again
        )
        copies.append(outcomes.post_again(tx, first, letter, preface, _UNSETTLED))
        _remark(tx, first, say("receipt.resent", by=by, delivery=copies[-1]))
    return copies[0]


def mark_delivered(tx: Transaction, delivery_id: str, by: str) -> None:
    delivery = _claim(tx, delivery_id, by)
    if delivery.state is not State.UNCERTAIN:
        raise Conflict(say("receipt.was_refused", delivery=delivery.id))
    seen = say("receipt.marked", by=by)
    in_doubt = parts.update().where(parts.c.delivery_id == delivery.id, parts.c.state == State.UNCERTAIN)
    tx.execute(in_doubt.values(state=State.DELIVERED, detail=seen))
    outcomes.set_state(tx, delivery, State.DELIVERED, seen)


def dismiss(tx: Transaction, delivery_id: str, by: str) -> None:
    """Ends the warning about a message that is no longer wanted. Its state stays what it was."""
    _remark(tx, _claim(tx, delivery_id, by), say("receipt.dismissed", by=by))


def _remark(tx: Transaction, delivery: Delivery, remark: Phrase) -> None:
    records.change(tx, delivery, detail=sentences(delivery.detail, remark) if delivery.detail else remark)


def _claim(tx: Transaction, delivery_id: str, by: str) -> Delivery:
    """The delivery that holds the message, which a second press then finds taken."""
    receipt = receipts.get(tx, delivery_id)
    if receipt.settled_by:
        raise Conflict(say("receipt.settled_already", delivery=receipt.id, by=receipt.settled_by))
    if receipt.state not in _UNSETTLED:
        state = say(f"receipt.state_{receipt.state}")
        raise Conflict(say("receipt.nothing_to_settle", delivery=receipt.id, state=state))
    carrier = tx.value(select(deliveries.c.carried_by).where(deliveries.c.id == receipt.id))
    delivery = records.find(tx, carrier or receipt.id)
    assert delivery is not None
    tx.execute(
        deliveries.update().where(records.with_those_carried(delivery.id)).values(settled_by=by, look_at=None)
    )
    ledger.close(tx, unsettled_episode(delivery))
    return delivery
