"""Everything in chat that starts a run."""

import re
from dataclasses import replace

from adapters.inbound import Command, Press, Prompt
from adapters.text import shortened
from config.addresses import TERMINAL
from config.errors import Invalid
from config.phrases import say
from gateway.access import limits
from gateway.chat import attachments
from gateway.chat.grammar import plainly, read_research
from gateway.chat.handlers.runs import steerable_run
from gateway.chat.turn import Reply, Turn
from gateway.chat.views.progress import Standing, kind_of, state_of
from gateway.runs import continuing
from gateway.runs.request import ResearchRequest
from gateway.runs.snapshot import Snapshot, links_in, resolve, without_links
from research.sources import library_names
from storage.runs.model import Run

_ASKS_FOR_RESEARCH = re.compile(
    r"(?:please,? )?(?:research|investigate|ابحث عن|ابحث في|ابحث)\b[:,]?\s+(.+)", re.I | re.S
)
_THOROUGHLY = re.compile(r",?\s*\b(?:thoroughly|in depth|in-depth|deeply|بعمق|بتعمق)\b", re.IGNORECASE)
_ASKS_FOR_A_SUMMARY = re.compile(
    r"(?:\W|please|can you|summari[sz]e|summary|of|tl;?dr|read|this|these|it|the|for me|and"
    r"|pages?|links?|files?|لخّ?ص|ملخص|هذ[اه]|الرابط|الملف|الصفحة)*+",
    re.IGNORECASE,
)


def research(turn: Turn, text: str) -> Reply:
    content = turn.inbound.content
    fields = read_research(text, content.options if isinstance(content, Command) else {}, library_names())
    if not fields["question"] and not turn.inbound.attachments:
        raise Invalid(say("chat.research_usage"))
    return _start(turn, _snapshot(turn, fields))


def plain_words(turn: Turn, text: str) -> Reply:
    """A request for research is a run like any other. The rest is conversation: brief, and with no alert."""
    if asked := _ASKS_FOR_RESEARCH.fullmatch(text):
        question, thorough = _THOROUGHLY.subn("", asked[1])
        return research(turn, f"{'deep' if thorough else 'balanced'} {question}")
    fields = read_research(f"brief {text}", {}, library_names())
    return _start(turn, _snapshot(turn, fields).model_copy(update={"quiet": True}))


def follow_up(turn: Turn, run: Run, question: str) -> Reply:
    if turn.inbound.attachments:
        raise Invalid(say("chat.follow_up_with_files"))
    return _start(turn, continuing.follow_up(run, plainly(question)), private=run.private)


def go_deeper(turn: Turn, run_id: str) -> Reply:
    run = steerable_run(turn, run_id, turn.readers_of_a_post)
    # One key for all presses of this button, so that a second press starts nothing.
    key = f"deeper:{run.id}:{turn.channel.id}"
    if started := turn.services.runs.unfailed_under(turn.tx, key):
        return turn.reply(say("chat.went_deeper_already", run=started.id))
    return _start(turn, continuing.deeper(run), private=run.private, request_key=key)


def ask_more(turn: Turn, run_id: str) -> Reply:
    run, press = steerable_run(turn, run_id, turn.readers_of_a_post), turn.inbound.content
    assert isinstance(press, Press)
    if press.text is not None:
        return follow_up(turn, run, press.text)
    title, label = (
        say(key).render(turn.channel.language) for key in ("chat.button_ask_more", "chat.ask_more_label")
    )
    return Reply(turn.message(say("chat.ask_more_by_reply")), prompt=Prompt(press.button, title, label))


def _snapshot(turn: Turn, fields: dict[str, object]) -> Snapshot:
    files, words = turn.inbound.attachments, str(fields["question"])
    attachments.check(files)
    subjects = [*(each.name for each in files), *links_in(words)]
    is_summary = bool(subjects and _ASKS_FOR_A_SUMMARY.fullmatch(without_links(words)))
    if is_summary:
        title = say("chat.summary_of", subjects=shortened(", ".join(subjects), 1500))
        fields = {"web": False} | fields | {"question": title.render(turn.channel.language)}
    snapshot = resolve(ResearchRequest.read(fields), turn.services.settings, attachments=files)
    return snapshot.changed(goal="summary") if is_summary else snapshot


def _start(turn: Turn, snapshot: Snapshot, *, private: bool = False, request_key: str | None = None) -> Reply:
    tx, services, person, place = turn.tx, turn.services, turn.person, turn.inbound.place
    in_a_chat = person.account.platform != TERMINAL
    if in_a_chat:
        limits.check(tx, person, services.settings.chat)
    new = replace(
        snapshot.asked_by(person, request_key=request_key),
        destination_id=turn.channel.id,
        topic=place.address.topic,
        private=private or (in_a_chat and place.audience != "public"),
        project=turn.channel.project,
    )
    run = services.runs.start(tx, new)
    standing = Standing(tx.now, services.runs.places(tx).get(run.id))
    services.conversations.open(tx, run, place, standing, turn.channel.language)
    understood = say(
        "chat.understood",
        kind=kind_of(run),
        question=shortened(run.question, 1000),
        state=state_of(run, standing),
    )
    return Reply(turn.message(understood), only_acknowledges=True)
