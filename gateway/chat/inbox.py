"""Stores each inbound event and acts on it in one transaction, so that an acknowledgement is a promise."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import timedelta

import structlog
from sqlalchemy import func, select

from adapters.inbound import Ack, Inbound, Place, Sender
from adapters.layout import for_chat, text_of
from config.addresses import Address
from config.errors import FootnotesError
from config.phrases import say
from gateway.access.limits import OverLimit
from gateway.access.visibility import Readers
from gateway.chat.attempts import Attempts
from gateway.chat.dispatch import dispatch
from gateway.chat.handlers.runs import over_limit
from gateway.chat.sealing import WITH_A_SECRET
from gateway.chat.tables import inbox
from gateway.chat.turn import Reply, Services, Turn
from gateway.libraries import access as libraries
from gateway.runs.runner import MOST_FRUITLESS_CLAIMS
from notifications.outbox import Letter, post
from research.models import model_names
from storage import audit, destinations
from storage.database import Database
from storage.transactions import FATAL_ERRORS, Reader, Transaction

KEPT_FOR = timedelta(days=7)  # well past the day for which a platform may redeliver
LONGEST_NOTICE = 190
POSTS_TO_A_STRANGER_PER_MINUTE = 3
MOST_COMPLETIONS = 20

log = structlog.get_logger()


class ChatInbox:
    def __init__(self, database: Database, services: Services) -> None:
        self._database = database
        self._services = services
        self._attempts = Attempts(services.current.at_start.home / "attempts")
        self.overhearers: list[Callable[[Inbound], None]] = []
        """Told of each event once it has been acted on."""
        self.refused: Counter[str] = Counter()
        """How many events of each platform were answered with an error."""

    async def accept(self, inbound: Inbound) -> Ack:
        ack = await self._database.write(self._admit, inbound)
        for overhear in self.overhearers:
            overhear(inbound)
        return ack

    async def chat_moved(self, old: Address, new: Address) -> None:
        def move(tx: Transaction) -> None:
            if str(new.whole_chat) not in destinations.names_of(tx, destinations.ensure(tx, old)):
                destinations.move(tx, old, new)
                audit.record(tx, old.platform, say("audit.chat_moved", old=str(old), new=str(new)))

        await self._database.write(move)

    async def complete(self, sender: Sender, place: Place, option: str, typed: str) -> Sequence[str]:
        def candidates(reader: Reader) -> Sequence[str]:
            destination = destinations.find(reader, place.address)
            names = (
                destinations.names_of(reader, destination) if destination else [str(place.address.whole_chat)]
            )
            person = self._services.people.identify(reader, sender, names)
            if not person.is_allowed:
                return []
            readers = Readers(destination, place.address.topic, person)
            if option in ("in", "into", "library"):
                return libraries.names(reader, readers)
            if option == "model":
                return list(model_names(self._services.settings))
            if option == "playbook":
                return [each.name for each in self._services.resolver.instructions.playbooks()]
            return [run.id for run in readers.runs(reader, limit=100)]

        known = await self._database.read(candidates)
        return [each for each in known if typed.lower() in each.lower()][:MOST_COMPLETIONS]

    async def forget_old(self) -> None:
        def forget(tx: Transaction) -> None:
            tx.execute(inbox.delete().where(inbox.c.received_at < tx.now - KEPT_FOR))
            self._attempts.forget_before(tx.now - KEPT_FOR)

        await self._database.write(forget)

    def _admit(self, tx: Transaction, inbound: Inbound) -> Ack:
        if not tx.insert_if_new(
            inbox, key=inbound.key, sender=str(inbound.sender.account), received_at=tx.now
        ):
            return Ack()
        services, place = self._services, inbound.place
        if place.audience == "direct":
            destination = destinations.ensure_direct(tx, inbound.sender.account, place.address)
        else:
            destination = destinations.ensure(tx, place.address)
        person = services.people.identify(tx, inbound.sender, destinations.names_of(tx, destination))
        turn = Turn(tx, services, inbound, person, services.channels.get(tx, destination))
        if self._attempts.begin(inbound.key) >= MOST_FRUITLESS_CLAIMS:
            return _acknowledge(turn, self._give_up(turn))
        ack = _acknowledge(turn, self._handle(turn))
        self._attempts.end(inbound.key)
        return ack

    def _give_up(self, turn: Turn) -> Reply:
        log.error("an event failed", key=turn.inbound.key, reason="crash_loop")
        self.refused[turn.person.account.platform] += 1
        return turn.reply(say("request.message_crash_loop", claims=MOST_FRUITLESS_CLAIMS))

    def _handle(self, turn: Turn) -> Reply:
        try:
            with turn.tx.all_or_nothing():
                return dispatch(turn)
        except FATAL_ERRORS:
            raise
        except OverLimit as refusal:
            reply = over_limit(turn, refusal)
        except FootnotesError as refusal:
            reply = turn.reply(refusal.phrase)
        except Exception as fault:
            # Left unacknowledged, the event would come back and fail for ever.
            log.exception("a command failed", key=turn.inbound.key)
            reply = turn.reply(say("request.internal_error", kind=type(fault).__name__))
        self.refused[turn.person.account.platform] += 1
        return reply


def _acknowledge(turn: Turn, reply: Reply) -> Ack:
    """Answer through the platform's reply handle where there is one, and else through the outbox."""
    inbound, message = turn.inbound, reply.message
    if inbound.reply == "message" or (inbound.reply == "notice" and _fits_a_notice(reply)):
        return Ack(message, reply.prompt)
    if reply.only_acknowledges or _is_pestering(turn):
        return Ack()
    event = WITH_A_SECRET if reply.has_a_secret else "reply"
    if reply.for_sender_only and not turn.is_answered_alone:
        post(turn.tx, Letter(turn.person.account.direct, message, event))
        message, event = turn.message(say("chat.sent_directly")), "reply"
    post(turn.tx, Letter(inbound.place.address, message, event, thread=inbound.place.thread))
    return Ack()


def _fits_a_notice(reply: Reply) -> bool:
    return reply.only_acknowledges or (
        not reply.message.buttons and len(text_of(for_chat(reply.message.blocks))) <= LONGEST_NOTICE
    )


def _is_pestering(turn: Turn) -> bool:
    """A stranger must not be able to fill a group, or its queue, with the bot's refusals."""
    if turn.person.is_allowed or turn.inbound.place.audience == "direct":
        return False
    recent = (
        inbox.c.sender == str(turn.person.account),
        inbox.c.received_at > turn.tx.now - timedelta(minutes=1),
    )
    return bool(turn.tx.value(select(func.count()).where(*recent)) > POSTS_TO_A_STRANGER_PER_MINUTE)
