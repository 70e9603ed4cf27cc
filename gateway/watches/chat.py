"""`/watch` in all its forms."""

import re
from dataclasses import replace

from adapters.inbound import Command
from config.addresses import TERMINAL
from config.clock import local_time
from config.errors import Conflict, Invalid, NotFound
from config.phrases import Phrase, say
from config.spelling import is_one_slip_from, nearest
from gateway.chat.grammar import first_word, read_research, split_options
from gateway.chat.handlers.crawls import address_in, options_in
from gateway.chat.handlers.research import inquiry_of
from gateway.chat.root_message import dotted
from gateway.chat.starting import start
from gateway.chat.turn import Handler, Reply, Turn
from gateway.libraries.access import names
from gateway.watches import store
from gateway.watches.model import Kind, Watch
from gateway.watches.outcomes import named
from gateway.watches.schedule import Schedule
from gateway.watches.schedule_words import read_schedule, split_schedule
from gateway.watches.site import site_check
from storage.runs import queries
from storage.runs.model import ACTIVE, ENDED
from storage.runs.tables import runs

MOST_LISTED = 25
_EVERY_AS_AN_OPTION = re.compile(r"(?<!\S)every: ?", re.IGNORECASE)
_OTHER_NAMES = {"crawl": "crawls", "topic": "research", "ls": "list", "remove": "stop", "cancel": "stop"}


def watch(turn: Turn, text: str) -> Reply:
    text = _EVERY_AS_AN_OPTION.sub("every ", text)
    word, rest = first_word(text)
    if form := _FORMS.get(_OTHER_NAMES.get(word, word)):
        return form(turn, rest)
    if _bare(word).startswith("r_"):
        return _run(turn, text)
    if re.search(r"\w[.:][\w/]", word):
        return _site(turn, text)
    if meant := next((name for name in _FORMS if is_one_slip_from(word, name)), nearest(word, _FORMS)):
        mend = say("common.did_you_mean", name=f"/watch {meant}")
        raise Invalid(say("chat.no_such_command", typed=f"/watch {word[:40]}", mend=mend))
    raise Invalid(say("watch.usage"))


def _run(turn: Turn, words: str) -> Reply:
    if not (typed := _bare(words)):
        raise Invalid(say("watch.usage"))
    run_id = f"r_{typed.removeprefix('r_')}"
    # A crawl that is not private is open to every member, as with `/watch crawls`.
    run = queries.find(turn.tx, run_id)
    if not (run and run.kind == "crawl" and not run.private):
        run = turn.sender_as_reader.run(turn.tx, run_id)
    if run.status in ENDED:
        raise Conflict(say("watch.run_ended", run=run.id, status=say(f"status.{run.status}")))
    new = replace(_new(turn, "run", run.id), run_id=run.id)
    if not turn.services.watches.follow(turn.tx, new, run):
        return turn.reply(say("watch.follows_already", run=run.id))
    turn.services.watches.add(turn.tx, new, turn.person)
    return Reply(turn.message(_made(new)), only_acknowledges=True)


def _crawls(turn: Turn, words: str) -> Reply:
    if words:
        raise Invalid(say("watch.usage"))
    service, new = turn.services.watches, _new(turn, "crawls", "")
    if twin := service.twin_of(turn.tx, new):
        return turn.reply(say("watch.exists", named=named(twin)))
    service.add(turn.tx, new, turn.person)
    for run in queries.oldest(turn.tx, runs.c.kind == "crawl", runs.c.status.in_(ACTIVE)):
        service.follow(turn.tx, new, run)
    return turn.reply(_made(new))


def _site(turn: Turn, text: str) -> Reply:
    words, options = options_in(turn, text, ("every", "pages", "depth"))
    typed = options.pop("every", "") or " ".join(words[1:]) or "daily"
    if not words:
        raise Invalid(say("watch.usage"))
    request: dict[str, object] = {"url": address_in(words[0]), **options}
    url = site_check(request, turn.services.settings, "", None).crawl.url
    new = _new(turn, "site", url, request, read_schedule(typed, turn.tx.now, turn.channel.timezone))
    if twin := turn.services.watches.twin_of(turn.tx, new):
        return _rescheduled(turn, twin, new)
    turn.services.watches.begin(turn.tx, new, turn.person)
    return turn.reply(_made(new), say("watch.baseline_follows"))


def _topic(turn: Turn, text: str) -> Reply:
    """Its first check is a run like any other: with the plan gate, if any, and the whole report."""
    tx, content, zone = turn.tx, turn.inbound.content, turn.channel.timezone
    if turn.inbound.attachments:
        raise Invalid(say("watch.no_files"))
    libraries = names(tx, turn.sender_as_reader)
    words, options = split_options(text, libraries)
    options |= content.options if isinstance(content, Command) else {}
    every = options.pop("every", None)
    question, schedule = (words, None) if every else split_schedule(words, tx.now, zone)
    request = read_research(question, options, libraries)
    if not request["question"]:
        raise Invalid(say("watch.usage"))
    inquiry = inquiry_of(turn, request)
    if inquiry.research.goal == "summary":
        raise Invalid(say("watch.usage"))
    new = _new(
        turn, "topic", inquiry.title, request, schedule or read_schedule(every or "weekly", tx.now, zone)
    )
    if twin := turn.services.watches.twin_of(tx, new):
        return _rescheduled(turn, twin, new)
    turn.services.watches.add(tx, new, turn.person)
    start(turn, inquiry, request_key=new.id)
    first = turn.services.runs.unfailed_under(tx, new.id)
    assert first
    store.change(tx, new, run_id=first.id, due_at=new.turn_after(tx.now))
    return turn.reply(
        _made(new), say("watch.plan_follows" if inquiry.research.plan_gate else "watch.report_follows")
    )


def _list(turn: Turn, _words: str) -> Reply:
    seen = _visible(turn, is_alone=turn.inbound.place.audience == "direct")
    if not seen:
        return turn.reply(say("watch.none_here"))
    left_out = [say("watch.more_watches", count=len(seen) - MOST_LISTED)] if seen[MOST_LISTED:] else []
    return turn.reply([_line(turn, each) for each in seen[:MOST_LISTED]], *left_out)


def _stop(turn: Turn, words: str) -> Reply:
    stopped = _named(turn, words)
    turn.services.watches.stop(turn.tx, stopped, turn.person)
    return turn.reply(say("watch.stopped", watch=stopped.id))


def _resume(turn: Turn, words: str) -> Reply:
    resumed = turn.services.watches.resume(turn.tx, _named(turn, words), turn.person)
    return turn.reply(say("watch.resumed", watch=resumed.id, next=_next_check(turn, resumed)))


_FORMS: dict[str, Handler] = {
    "run": _run,
    "crawls": _crawls,
    "site": _site,
    "research": _topic,
    "list": _list,
    "stop": _stop,
    "resume": _resume,
}


def _new(
    turn: Turn,
    kind: Kind,
    subject: str,
    request: dict[str, object] | None = None,
    schedule: Schedule | None = None,
) -> Watch:
    place = turn.inbound.place
    return Watch(
        kind=kind,
        subject=subject,
        request=request or {},
        schedule=schedule,
        creator=turn.inbound.sender,
        destination_id=turn.channel.id,
        topic=place.address.topic,
        private=place.audience != "public" and place.address.platform != TERMINAL,
        created_at=turn.tx.now,
    )


def _made(new: Watch) -> Phrase:
    what = (
        say("watch.scheduled", named=named(new), schedule=new.schedule.phrase) if new.schedule else named(new)
    )
    return say("watch.made", what=what, watch=new.id)


def _rescheduled(turn: Turn, twin: Watch, new: Watch) -> Reply:
    if _typed_options(twin) != _typed_options(new):
        raise Conflict(say("watch.exists_otherwise", named=named(twin), watch=twin.id))
    kept = turn.services.watches.resume(turn.tx, replace(twin, schedule=new.schedule), turn.person)
    return turn.reply(say("watch.exists", named=_line(turn, kept)))


def _typed_options(watch: Watch) -> dict[str, object]:
    return {k: v for k, v in watch.request.items() if k not in ("url", "question", "plan", "topic_seeds")}


def _visible(turn: Turn, *, is_alone: bool) -> list[Watch]:
    """A chat sees its own. One person also sees those that they may stop."""
    person, topic = turn.person, turn.inbound.place.address.topic

    def is_visible(each: Watch) -> bool:
        is_here = each.destination_id == turn.channel.id and (not each.private or each.topic in (None, topic))
        return is_here or (is_alone and each.answers_to(person))

    return list(filter(is_visible, store.matching(turn.tx)))


def _named(turn: Turn, words: str) -> Watch:
    """By its id from anywhere, and here also by what it follows."""
    if not (typed := _bare(words)):
        raise Invalid(say("watch.which_one"))
    for each in _visible(turn, is_alone=True):
        subject = (each.subject or each.kind).lower().rstrip("/")
        is_here = each.destination_id == turn.channel.id
        if each.id in (typed, f"w_{typed}") or (is_here and typed.rstrip("/") == subject):
            return each
    raise NotFound(say("watch.no_such_watch", typed=typed[:60]))


def _bare(words: str) -> str:
    return words.strip("`'\"<>., ").lower()


def _line(turn: Turn, each: Watch) -> Phrase:
    facts = [named(each), say("watch.by", name=each.creator.name or str(each.creator.account))]
    if not each.schedule:
        return dotted(*facts)
    last = local_time(each.checked_at, turn.channel.timezone) if each.checked_at else say("watch.not_yet")
    facts += [each.schedule.phrase, say("watch.last_check", when=last), _next_check(turn, each)]
    facts.append(say("watch.last_error", why=each.last_error) if each.last_error else say("watch.no_error"))
    return dotted(*facts, *filter(None, [each.coverage]))


def _next_check(turn: Turn, each: Watch) -> Phrase:
    if each.due_at is None:
        return say("watch.is_paused", watch=each.id)
    return say("watch.next_check", when=local_time(each.due_at, turn.channel.timezone))
