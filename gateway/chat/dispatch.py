"""Finds the handler of an inbound event, and decides whether its sender may use it."""

import re
from dataclasses import dataclass
from typing import Literal

from adapters.inbound import Command, Press, Said
from config.errors import Forbidden, Invalid
from config.phrases import say
from config.spelling import nearest
from gateway.access.people import Role
from gateway.alerts.chat import receipts, routes, silences
from gateway.chat import buttons
from gateway.chat.buttons import Action
from gateway.chat.declarations import COMMANDS as DECLARED
from gateway.chat.grammar import first_word, plainly
from gateway.chat.handlers import about, admin, crawls, gates, joining, research, runs, tokens
from gateway.chat.turn import Handler, Reply, Turn
from gateway.libraries.chat import library
from gateway.panel.chat import panel
from gateway.projects.chat import project
from gateway.watches.chat import watch
from notifications.outbox import run_behind
from storage.runs.model import Status

Audience = Literal["anyone", "members", "admins"]


@dataclass(frozen=True)
class Entry:
    handler: Handler
    needs: Audience = "members"
    with_words: Audience | None = None
    """Who may use it with words after it, when that differs: a one-time code is its own permission."""


SUBCOMMANDS = {
    "help": Entry(about.help_),
    "status": Entry(about.status),
    "runs": Entry(runs.list_runs),
    "show": Entry(runs.show),
    "cancel": Entry(runs.cancel),
    "resume": Entry(gates.resume),
    "approve": Entry(gates.approve),
    "whoami": Entry(about.whoami, "anyone"),
    "link": Entry(joining.link, with_words="anyone"),
    "panel": Entry(panel),
    "token": Entry(tokens.token),
    "library": Entry(library),
    "project": Entry(project, with_words="admins"),
    "notify": Entry(routes.notify),
    "route": Entry(routes.route, "admins"),
    "silence": Entry(silences.silence, "admins"),
    "receipts": Entry(receipts.show, "admins"),
    "set": Entry(admin.set_channel, "admins"),
    "pair": Entry(joining.pair, "admins", with_words="anyone"),
    "access": Entry(admin.access, "admins"),
    "audit": Entry(admin.audit_trail, "admins"),
    "doctor": Entry(admin.doctor, "admins"),
}
COMMANDS = {
    "research": Entry(research.research),
    "swarm": Entry(research.swarm),
    "crawl": Entry(crawls.crawl),
    "watch": Entry(watch),
    "start": SUBCOMMANDS["help"],
    "help": SUBCOMMANDS["help"],
}
BUTTONS = {
    Action.CANCEL: Entry(runs.cancel),
    Action.GO_DEEPER: Entry(research.go_deeper),
    Action.ASK_MORE: Entry(research.ask_more),
    Action.START: Entry(gates.press_approve),
    Action.EDIT_PLAN: Entry(gates.press_revise),
    Action.APPROVE: Entry(gates.press_approve),
    Action.REVISE: Entry(gates.press_revise),
    Action.REJECT: Entry(gates.press_reject),
    Action.RESUME: Entry(gates.resume),
    Action.CRAWL_MORE: Entry(crawls.crawl_more),
    Action.ASK_ABOUT_PAGES: Entry(crawls.ask_about_pages),
    Action.GET_REPORT: Entry(runs.get_report),
    Action.EXPORT: Entry(runs.export),
    Action.RESEND: Entry(receipts.resend),
    Action.MARK_DELIVERED: Entry(receipts.mark_delivered),
    Action.DISMISS: Entry(receipts.dismiss),
    Action.TEST_ROUTE: Entry(routes.test, "admins"),
    Action.END_SILENCE: Entry(silences.end, "admins"),
    Action.APPROVE_ACCESS: Entry(joining.approve, "admins"),
    Action.DENY_ACCESS: Entry(joining.deny, "admins"),
}
_QUESTIONS_ABOUT = {
    "research": research.follow_up,
    "swarm": research.follow_up,
    "crawl": crawls.question_about,
}

# Without its slash, a command is told from a question by what follows its name: nothing, an id or a code.
_BARE_COMMAND = re.compile(r"([a-z]+)[.!?]?(?: +(r_\w+|\w{4}-\w{4}-\w{4}))?", re.IGNORECASE)
_GREETINGS = ("", "hi", "hello", "hey", "مرحبا", "مساعدة")


def dispatch(turn: Turn) -> Reply:
    entry, words = _entry_for(turn)
    needs, person = (entry.with_words if words else None) or entry.needs, turn.person
    is_open = needs == "anyone" and person.role is not Role.REVOKED and not turn.inbound.sender.anonymous
    if not (person.is_allowed or is_open):
        if isinstance(turn.inbound.content, Press):
            raise Forbidden(say("access.not_yours"))
        return joining.turn_away(turn)
    own_chat = entry is SUBCOMMANDS["set"] and turn.inbound.place.audience == "direct"
    if needs == "admins" and not (person.is_admin or own_chat):
        raise Forbidden(say("access.admins_only"))
    return entry.handler(turn, words)


def _entry_for(turn: Turn) -> tuple[Entry, str]:
    match turn.inbound.content:
        case Command(name, text):
            return _command(name.lower(), plainly(text))
        case Press(button):
            action, subject = buttons.meaning(turn.tx, button)
            return BUTTONS[action], subject
        case Said(text):
            text = plainly(text)
    if typed := Command.spelt_in(text):  # where a slash command is not to be had, as in a thread
        return _command(typed.name, typed.text)
    if (bare := _BARE_COMMAND.fullmatch(text)) and bare[1].lower() in SUBCOMMANDS:
        return SUBCOMMANDS[bare[1].lower()], bare[2] or ""
    if text.lower().strip("!. ") in _GREETINGS and not turn.inbound.attachments:
        return SUBCOMMANDS["help"], ""
    return Entry(_conversation), text


def _command(name: str, text: str) -> tuple[Entry, str]:
    if name in COMMANDS:
        return COMMANDS[name], text
    if name in SUBCOMMANDS:  # Telegram passes on any word after a slash
        return SUBCOMMANDS[name], text
    if name != "footnotes":
        return Entry(_unknown_command), name
    word, rest = first_word(text)
    if word and word not in SUBCOMMANDS:
        return Entry(_unknown_subcommand), word
    return SUBCOMMANDS[word or "help"], rest


def _conversation(turn: Turn, text: str) -> Reply:
    said = turn.inbound.content
    assert isinstance(said, Said)
    run_id = run_behind(turn.tx, turn.inbound.place.address, said.replies_to) if said.replies_to else None
    if run_id is None:
        return research.plain_words(turn, text)
    run = turn.readers_of_a_post.run(turn.tx, run_id)
    if run.status is Status.WAITING:
        return gates.reply_to_a_gate(turn, run, text)
    answer = _QUESTIONS_ABOUT.get(run.kind)
    return answer(turn, run, text) if answer else research.plain_words(turn, text)


def _unknown_command(_turn: Turn, name: str) -> Reply:
    forms = {each: f"/footnotes {each}" for each in SUBCOMMANDS} | {
        each.name: f"/{each.name}" for each in DECLARED
    }
    meant = nearest(name, forms, cutoff=0.7)
    mend = say("common.did_you_mean", name=forms[meant]) if meant else say("chat.try_help")
    raise Invalid(say("chat.no_such_command", typed=f"/{name[:40]}", mend=mend))


def _unknown_subcommand(_turn: Turn, word: str) -> Reply:
    meant = nearest(word, [*SUBCOMMANDS, *(each.name for each in DECLARED)])
    form = f"/footnotes {meant}" if meant in SUBCOMMANDS else f"/{meant}"
    mend = say("common.did_you_mean", name=form) if meant else say("chat.try_help")
    raise Invalid(say("chat.no_such_command", typed=f"/footnotes {word[:40]}", mend=mend))
