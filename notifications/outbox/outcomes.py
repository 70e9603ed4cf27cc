"""What follows for a whole delivery from what its parts came to."""

from collections.abc import Sequence, Set
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Protocol

from adapters.message import Message, Paragraph, paragraph_of
from adapters.outbound import Refused, RetryLater
from config.addresses import Address
from config.ids import DeliveryId
from config.phrases import Phrase
from notifications.model import Letter, State
from notifications.outbox import posting, records
from notifications.outbox.records import Delivery, PartRecord
from notifications.tables import deliveries, files
from storage.transactions import Reader, Transaction

LONGEST_BACK_OFF = 300
_WORST_FIRST = (State.REQUESTED, State.REFUSED, State.UNCERTAIN, State.DELIVERED)
_CHANGE_GROUP = deliveries.update().where(records.with_those_carried(records.OF))
_DROP_FILES = files.delete().where(files.c.delivery_id == records.OF)


class Overseer(Protocol):
    """What the outbox needs of the alerts, which in turn post through it."""

    def language_of(self, reader: Reader, address: Address) -> str: ...

    def digest(self, tx: Transaction, delivery: Delivery) -> Message:
        """One message for the delivery's alert and for those of the deliveries that it carries."""

    def delivery_settled(self, tx: Transaction, delivery: Delivery) -> None:
        """The outbox will do no more for it: it is delivered, refused, or uncertain for good."""


def retry_at(now: datetime, delivery: Delivery, answer: RetryLater) -> datetime | None:
    """None when it is time to give up."""
    if now >= delivery.give_up_at:
        return None
    seconds = max(answer.after or 0, min(2 ** min(delivery.setbacks, 16), LONGEST_BACK_OFF))
    return now + timedelta(seconds=min(seconds, posting.PATIENCE.total_seconds()))


def decisive(parts: Sequence[PartRecord]) -> PartRecord:
    """The part whose state is the delivery's: the first of those that fared worst."""
    return min(parts, key=lambda part: _WORST_FIRST.index(part.state))


def set_state(tx: Transaction, delivery: Delivery, state: State, detail: Phrase | None) -> Delivery:
    settled_at = None if state is State.REQUESTED else tx.now
    is_over = {"set_back_at": None} if settled_at else {}
    tx.execute(_CHANGE_GROUP, of=delivery.id, state=state, detail=detail, settled_at=settled_at, **is_over)
    if state is State.DELIVERED:
        tx.execute(_DROP_FILES, of=delivery.id)
    return replace(delivery, state=state, detail=detail, settled_at=settled_at)


def fall_back(tx: Transaction, delivery: Delivery, refusal: Refused, overseer: Overseer) -> None:
    fallback = delivery.fallback
    if fallback is None or (refusal.cause == "credentials" and fallback.to.platform == delivery.to.platform):
        return
    preface = (fallback.preface, paragraph_of(refusal.why, overseer.language_of(tx, fallback.to)))
    post_again(tx, delivery, Letter(fallback.to, delivery.message, delivery.event), preface, {State.REFUSED})


def post_again(
    tx: Transaction, delivery: Delivery, letter: Letter, preface: tuple[Paragraph, ...], missing: Set[State]
) -> DeliveryId:
    """`letter` takes the delivery's place. Of the text and the files, it brings those that are `missing`."""
    parts = records.parts_of(tx, delivery.id)
    text = [part for part in parts if part.slot is not None]
    only_files = bool(text) and all(part.state not in missing for part in text)
    have_left = {part.file for part in parts if part.state not in missing}
    letter = replace(
        letter,
        message=Message(()) if only_files else letter.message,
        route=delivery.route,
        run_id=delivery.run_id,
        files=tuple(file for n, file in records.files_of(tx, delivery.id).items() if n not in have_left),
    )
    instead_of = None if only_files else delivery.id
    return posting.store(tx, letter, State.REQUESTED, preface=preface, instead_of=instead_of)
