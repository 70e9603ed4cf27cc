"""Starts a run of any kind from a chat, and says what was understood."""

from dataclasses import replace

from adapters.text import shortened
from config.addresses import TERMINAL
from config.phrases import say
from gateway.access import limits
from gateway.chat.root_message import Standing, state_of
from gateway.chat.turn import Reply, Turn
from gateway.presenters import presenter_of
from gateway.runs.snapshot import Snapshot


def start(turn: Turn, snapshot: Snapshot, *, request_key: str | None = None) -> Reply:
    tx, services, person, place = turn.tx, turn.services, turn.person, turn.inbound.place
    in_a_chat = person.account.platform != TERMINAL
    if in_a_chat:
        limits.check(tx, person, services.settings.chat)
    new = replace(
        snapshot.asked_by(person, request_key=request_key),
        destination_id=turn.channel.id,
        topic=place.address.topic,
        private=snapshot.private or (in_a_chat and place.audience != "public"),
        project=turn.channel.project,
    )
    run = services.runs.start(tx, new)
    standing = Standing(tx.now, services.runs.places(tx).get(run.id))
    services.conversations.follow(tx, run, place.address, standing, place.thread)
    label, question = presenter_of(run).label(run), shortened(run.question, 1000)
    understood = say("chat.understood", kind=label, question=question, state=state_of(run, standing))
    return Reply(turn.message(understood), only_acknowledges=True)


def start_once(turn: Turn, snapshot: Snapshot, key: str) -> Reply:
    """For a button: however often it is pressed in a chat, it starts one run there."""
    key = f"{key}:{turn.channel.id}"
    if started := turn.services.runs.unfailed_under(turn.tx, key):
        return turn.reply(say("chat.started_already", run=started.id))
    return start(turn, snapshot, request_key=key)
