"""What admins change and inspect from chat."""

import re
from collections.abc import Callable
from dataclasses import replace

from config.addresses import TERMINAL, access_entry
from config.clock import local_time
from config.errors import Invalid
from config.phrases import LANGUAGES, say
from config.settings.section import time_zone
from config.spelling import not_a_choice, suggestion
from gateway.access import granting
from gateway.access.people import Role
from gateway.chat import errands
from gateway.chat.grammar import bare_word, first_word
from gateway.chat.turn import Reply, Turn
from gateway.projects import service as projects
from research.models import choose
from storage import audit

AUDIT_LINES = 20
_CHANGES = {"allow": Role.MEMBER, "admin": Role.ADMIN, "revoke": Role.REVOKED, "forget": Role.STRANGER}
_LANGUAGE_NAMES = {"english": "en", "arabic": "ar", "العربية": "ar", "عربي": "ar"}
_SETTING_NAMES = {"lang": "language", "tz": "timezone", "time_zone": "timezone"}


def _language(typed: str) -> str:
    language = _LANGUAGE_NAMES.get(typed.lower(), typed.lower())
    if language not in LANGUAGES:
        raise Invalid(not_a_choice(typed, LANGUAGES))
    return language


def _settings(turn: Turn) -> dict[str, Callable[[str], str]]:
    def model(typed: str) -> str:
        if typed.lower() == "default":
            return ""
        choose(turn.services.settings, channel_model=typed)  # raises if no run could use it
        return typed

    return {"language": _language, "timezone": time_zone, "project": projects.checked_name, "model": model}


def set_channel(turn: Turn, words: str) -> Reply:
    name, typed = first_word(re.sub(r"^(\w+) ?[:=]", r"\1 ", words))
    name, known = _SETTING_NAMES.get(name, name), _settings(turn)
    if name and name not in known:
        raise Invalid(say("chat.no_such_setting", typed=name[:40], mend=suggestion(name, known)))
    if typed:
        value = known[name](typed.strip("\"'`.،!"))
        turn.services.channels.set(turn.tx, turn.channel.id, name, value)
        chat = str(turn.inbound.place.address.whole_chat)
        audit.record(turn.tx, turn.person.account, say("audit.set", name=name, value=value, chat=chat))
    now = turn.services.channels.get(turn.tx, turn.channel.id)
    shown = say(
        "chat.channel_settings",
        language=now.language,
        timezone=now.timezone,
        project=now.project,
        model=now.model or "default",
    )
    return replace(turn, channel=now).reply(shown)


def access(turn: Turn, words: str) -> Reply:
    people = turn.services.people
    change, who = first_word(words)
    if change in ("", "list"):
        lines = [
            say(
                "access.entry_from_file" if in_file else "access.entry",
                entry=entry,
                role=say(f"access.role_{role}"),
            )
            for entry, role, in_file in people.entries(turn.tx)
        ]
        return Reply(turn.message(lines, say("access.usage")), for_sender_only=True)
    if change not in _CHANGES:
        raise Invalid(not_a_choice(change, _CHANGES))
    crowds = {str(turn.inbound.place.address.whole_chat), *turn.inbound.sender.groups}
    crowds.discard(str(turn.person.account))
    entry = _entry(turn, who)
    return turn.reply(granting.set_role(turn.tx, turn.services, entry, _CHANGES[change], turn.person, crowds))


def audit_trail(turn: Turn, _words: str) -> Reply:
    lines = [
        say("audit.line", when=local_time(each.at, turn.channel.timezone), actor=each.actor, what=each.what)
        for each in audit.latest(turn.tx, AUDIT_LINES)
    ]
    return Reply(turn.message(lines or say("audit.empty")), for_sender_only=True)


def doctor(turn: Turn, _words: str) -> Reply:
    errands.order(turn.tx, "doctor", turn.person.account.direct, turn.channel.language)
    return turn.reply(say("chat.doctor_started"))


def _entry(turn: Turn, who: str) -> str:
    place, word, who = turn.inbound.place, bare_word(who), who.strip("`\"'.,")
    platform = place.address.platform
    if ":" in who:
        return access_entry(who)
    if not who or platform == TERMINAL or (word == "here" and place.audience == "direct"):
        raise Invalid(say("access.usage"))
    if word == "here" and place.address.topic:
        raise Invalid(say("access.here_is_a_topic", chat=str(place.address.whole_chat)))
    # A name in capitals has the shape of a Slack id, but no digit.
    if word not in ("here", "everyone") and not any(map(str.isdigit, who)):
        raise Invalid(say("access.needs_an_id", typed=who[:40]))
    named = {"here": place.address.chat, "everyone": "*"}.get(word, who.strip("<@&#!>"))
    return access_entry(f"{platform}:{named}")
