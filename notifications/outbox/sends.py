"""The two transactions around a send: one commits the attempt, the other its answer."""

from dataclasses import dataclass, replace

from adapters.message import File
from adapters.outbound import Delivered, Moved, Part, Refused, RetryLater, SendResult, Uncertain
from adapters.port import CanFindSent
from config.addresses import PLATFORMS
from config.ids import DeliveryId, RunId
from config.phrases import Phrase, say
from notifications.model import State
from notifications.outbox import layout, outcomes, records, threads
from notifications.outbox.carrier import Carrier
from notifications.outbox.outcomes import Overseer
from notifications.outbox.records import Delivery, PartRecord
from notifications.tables import deliveries, parts
from storage import destinations
from storage.transactions import Transaction


@dataclass(frozen=True)
class Attempt:
    part: PartRecord
    content: Part | File
    run_id: RunId | None
    event: str


@dataclass(frozen=True)
class Sends:
    """For one platform, whose adapter is None when it is not switched on."""

    adapter: Carrier | None
    overseer: Overseer

    def begin(self, tx: Transaction, delivery_id: DeliveryId) -> Attempt | None:
        """Commit to sending the next part. None when the delivery needed something else."""
        delivery = records.find(tx, delivery_id)
        if delivery is None or delivery.state is not State.REQUESTED:
            return None
        stored = records.parts_of(tx, delivery_id)
        if unanswered := next((part for part in stored if part.in_flight), None):
            self.record(tx, unanswered, Uncertain(say("receipt.unanswered")))
        elif self.adapter is None:
            self._refuse(tx, delivery, Refused("credentials", _switched_off(delivery.to.platform)))
        elif not (stored := self._prepare(tx, delivery, self.adapter, stored)):
            self._refuse(tx, delivery, Refused("content", say("receipt.not_rendered")))
        elif (part := outcomes.decisive(stored)).state is State.REQUESTED:
            return _attempt(tx, delivery, part)
        else:
            self._conclude(tx, delivery)
        return None

    def record(self, tx: Transaction, part: PartRecord, answer: SendResult) -> None:
        delivery = records.find(tx, part.delivery_id)
        if delivery is None or not _is_still_news(tx, part, answer):
            return
        match answer:
            case Delivered(chat, message_id):
                self._finish(tx, delivery, part, State.DELIVERED, None, chat=chat, message_id=message_id)
            case Uncertain(why):
                self._finish(tx, delivery, part, State.UNCERTAIN, why)
            case Refused("content", why):  # the other parts may still pass
                self._finish(tx, delivery, part, State.REFUSED, why)
            case Refused():
                self._refuse(tx, delivery, answer)
            case RetryLater():
                self._put_off(tx, delivery, part, answer)
            case Moved(new):
                destinations.move(tx, part.target.address, new)
                # Put off and not sent at once, so that chats which point at each other cannot spin.
                self._put_off(tx, delivery, part, RetryLater(say("receipt.moved", to=str(new))))

    def _prepare(
        self, tx: Transaction, delivery: Delivery, adapter: Carrier, stored: list[PartRecord]
    ) -> list[PartRecord]:
        if stored and not delivery.stale:
            return stored
        if not stored and delivery.held_until and _carry_the_others(tx, delivery):
            delivery = replace(delivery, message=self.overseer.digest(tx, delivery))
        layout.lay_out(tx, delivery, adapter, stored)
        if delivery.stale and all(part.state is State.REQUESTED for part in stored):
            records.change(tx, delivery, stale=False)
        return records.parts_of(tx, delivery.id)

    def _put_off(self, tx: Transaction, delivery: Delivery, part: PartRecord, answer: RetryLater) -> None:
        if due_at := outcomes.retry_at(tx.now, delivery, answer):
            records.change_part(tx, part, in_flight=False, detail=answer.why)
            since = delivery.set_back_at or tx.now
            records.change(tx, delivery, due_at=due_at, setbacks=delivery.setbacks + 1, set_back_at=since)
            outcomes.set_state(tx, delivery, State.REQUESTED, answer.why)
        else:
            self._refuse(tx, delivery, Refused("destination", say("receipt.gave_up", why=answer.why)))

    def _finish(
        self,
        tx: Transaction,
        delivery: Delivery,
        part: PartRecord,
        state: State,
        why: Phrase | None,
        **ids: str,
    ) -> None:
        records.change_part(tx, part, in_flight=False, state=state, detail=why, **ids)
        if delivery.setbacks:
            records.change(tx, delivery, setbacks=0, set_back_at=None)
        self._conclude(tx, delivery)

    def _conclude(self, tx: Transaction, delivery: Delivery) -> None:
        worst = outcomes.decisive(records.parts_of(tx, delivery.id))
        if worst.state is State.REQUESTED:
            return
        delivery = outcomes.set_state(tx, delivery, worst.state, worst.detail)
        if worst.state is State.UNCERTAIN and isinstance(self.adapter, CanFindSent):
            records.change(tx, delivery, looks=0, look_at=tx.now)
        else:
            self.overseer.delivery_settled(tx, delivery)

    def _refuse(self, tx: Transaction, delivery: Delivery, refusal: Refused) -> None:
        """Give up on all that is left of the delivery."""
        unsent = parts.update().where(parts.c.delivery_id == delivery.id, parts.c.state == State.REQUESTED)
        tx.execute(unsent.values(in_flight=False, state=State.REFUSED, detail=refusal.why))
        delivery = outcomes.set_state(tx, delivery, State.REFUSED, refusal.why)
        outcomes.fall_back(tx, delivery, refusal, self.overseer)
        self.overseer.delivery_settled(tx, delivery)


def _is_still_news(tx: Transaction, part: PartRecord, answer: SendResult) -> bool:
    """A gateway that was frozen has its answer after its successor has called the attempt uncertain."""
    now = next((each for each in records.parts_of(tx, part.delivery_id) if each.number == part.number), None)
    if now is None or now.attempts != part.attempts:
        return False
    return now.in_flight or (now.state is State.UNCERTAIN and isinstance(answer, Delivered))


def _attempt(tx: Transaction, delivery: Delivery, part: PartRecord) -> Attempt:
    content = part.body if part.file is None else records.files_of(tx, delivery.id)[part.file]
    assert content is not None
    begun = records.change_part(
        tx,
        part,
        in_flight=True,
        attempts=part.attempts + 1,
        attempted_at=tx.now,
        sent_to=str(delivery.to),
        thread=threads.thread_for(tx, delivery, delivery.to),
    )
    return Attempt(begun, content, delivery.run_id, delivery.event)


def _carry_the_others(tx: Transaction, delivery: Delivery) -> int:
    others = deliveries.update().where(
        deliveries.c.held_until == delivery.held_until,
        deliveries.c.route == delivery.route,
        deliveries.c.destination_id == delivery.destination_id,
        deliveries.c.state == State.REQUESTED,
        deliveries.c.id != delivery.id,
    )
    return tx.execute(others.values(carried_by=delivery.id))


def _switched_off(platform: str) -> Phrase:
    if platform in PLATFORMS:
        return say("receipt.switched_off", platform=platform.title(), token=f"{platform.upper()}_BOT_TOKEN")
    return say("receipt.no_terminal")
