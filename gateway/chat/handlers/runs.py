"""Listing, showing, exporting and cancelling runs."""

from collections.abc import Collection

from adapters.inbound import Said
from adapters.message import Button
from adapters.text import shortened
from config.addresses import TERMINAL, Address
from config.clock import local_time
from config.errors import Forbidden, NotFound
from config.phrases import Phrase, say
from gateway.access.limits import OverLimit
from gateway.access.visibility import Readers
from gateway.chat.buttons import Action
from gateway.chat.grammar import bare_word
from gateway.chat.root_message import Standing, state_of
from gateway.chat.turn import Reply, Turn
from gateway.inquiry.snapshot import Inquiry
from gateway.presenters import presenter_of
from gateway.runs.reports import exported
from notifications.outbox import Letter, post, run_behind
from storage.runs.model import ACTIVE, PARKED, Run, Status
from storage.runs.tables import runs

MOST_LISTED = 10


def list_runs(turn: Turn, _words: str) -> Reply:
    found = turn.readers_of_the_reply.runs(turn.tx, ~runs.c.archived, limit=MOST_LISTED)
    if not found:
        return turn.reply(say("chat.no_runs"))
    return turn.reply([_line(turn, run) for run in found], buttons=_cancel_buttons(turn, found))


def over_limit(turn: Turn, refusal: OverLimit) -> Reply:
    readers = turn.readers_of_the_reply
    lines = [
        _line(turn, run) if readers.can_see(turn.tx, run.id) else say("chat.run_elsewhere", run=run.id)
        for run in refusal.unfinished
    ]
    return turn.reply(refusal.phrase, lines, buttons=_cancel_buttons(turn, refusal.unfinished))


def show(turn: Turn, words: str) -> Reply:
    run = named_or_latest(turn, words)
    if run.status in ACTIVE:
        standing = Standing(turn.tx.now, turn.services.runs.places(turn.tx).get(run.id))
        message = turn.message(
            _line(turn, run), state_of(run, standing), buttons=_cancel_buttons(turn, [run])
        )
        return Reply(message, for_sender_only=not turn.readers_of_a_post.can_see(turn.tx, run.id))
    to, thread, reply = _where_to_show(turn, run)
    turn.services.conversations.show_again(turn.tx, run, to, turn.channel.language, thread)
    return reply


def get_report(turn: Turn, run_id: str) -> Reply:
    """The alert has told its chat of the run, so a refusal need not deny that there is one."""
    if not turn.sender_as_reader.can_see(turn.tx, run_id):
        raise Forbidden(say("chat.not_your_report"))
    return show(turn, run_id)


def export(turn: Turn, run_id: str) -> Reply:
    run = steerable_run(turn, run_id, turn.sender_as_reader)
    if turn.person.account.platform == TERMINAL:
        return turn.reply(say("chat.export_from_shell", run=run.id))
    forms = (form for form in presenter_of(run).formats if form != Inquiry.of(run).format)
    files = tuple(exported(turn.tx, run.id, form, turn.channel.language) for form in forms)
    to, thread, reply = _where_to_show(turn, run)
    message = turn.message(say("chat.exported", run=run.id))
    post(turn.tx, Letter(to, message, "run.exported", run_id=run.id, files=files, thread=thread))
    return reply


def cancel(turn: Turn, words: str) -> Reply:
    run = turn.services.runs.cancel(turn.tx, named_or_latest(turn, words, (*ACTIVE, *PARKED)).id, turn.person)
    return turn.reply(say(f"chat.now_{run.status}", run=run.id))


def steerable_run(turn: Turn, run_id: str, readers: Readers) -> Run:
    run = readers.run(turn.tx, run_id)
    if not turn.person.may_steer(run):
        raise Forbidden(say("access.not_yours"))
    return run


def named_or_latest(turn: Turn, words: str, among: Collection[Status] = tuple(Status)) -> Run:
    """The run that is named, else the one whose message is answered, else the sender's latest."""
    if typed := bare_word(words):
        return turn.sender_as_reader.run(turn.tx, typed if typed.startswith("r_") else f"r_{typed}")
    answered = _answered_run(turn)
    if answered and answered.status in among:
        return answered
    conditions = (runs.c.asker.in_(turn.person.accounts), runs.c.status.in_(among))
    for run in turn.sender_as_reader.runs(turn.tx, *conditions, limit=MOST_LISTED):
        # Under a finished report, only its follow-up or its deeper run can be meant.
        if not answered or _follows(run, answered):
            return run
    raise NotFound(say("chat.no_such_run_of_yours"))


def _answered_run(turn: Turn) -> Run | None:
    said = turn.inbound.content
    answered = said.replies_to if isinstance(said, Said) else ()
    run_id = run_behind(turn.tx, turn.inbound.place.address, answered) if answered else None
    return turn.sender_as_reader.run(turn.tx, run_id) if run_id else None


def _follows(run: Run, earlier: Run) -> bool:
    return run.kind in ("research", "swarm") and Inquiry.of(run).research.follows == earlier.id


def _where_to_show(turn: Turn, run: Run) -> tuple[Address, str | None, Reply]:
    """Here, if everyone here may see the run. Otherwise the sender gets it directly."""
    place = turn.inbound.place
    if turn.readers_of_a_post.can_see(turn.tx, run.id):
        return (
            place.address,
            place.thread,
            Reply(turn.message(say("chat.on_its_way")), only_acknowledges=True),
        )
    return turn.person.account.direct, None, turn.reply(say("chat.sent_directly"))


def _line(turn: Turn, run: Run) -> Phrase:
    return say(
        "chat.run_line",
        run=run.id,
        status=say(f"status.{run.status}"),
        when=local_time(run.created_at, turn.channel.timezone),
        question=shortened(run.question, 70),
    )


def _cancel_buttons(turn: Turn, listed: list[Run]) -> tuple[Button, ...]:
    stoppable = [
        r for r in listed if r.status in (Status.QUEUED, Status.RUNNING, *PARKED) and turn.person.may_steer(r)
    ]
    return tuple(turn.button(Action.CANCEL, run.id, naming=run.id) for run in stoppable[:5])
