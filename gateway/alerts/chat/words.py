"""Reads which alerts a person means, from everyday words as well as from events and `name:value` options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from config.addresses import PLATFORMS
from config.errors import Invalid
from config.phrases import say
from config.settings.alerts import EVENTS, Severity
from config.spelling import nearest, suggestion
from notifications.routes.matching import is_at_least

_ERRORS = tuple(event for event, severity in EVENTS.items() if severity == "error")
_MEANINGS: dict[str, tuple[str, ...] | Severity] = {
    "failures failure failed fails failing فشل الفشل الإخفاقات": (*_ERRORS, "run.interrupted"),
    "errors error أخطاء الأخطاء": "error",
    "warnings warning problems trouble issues تحذيرات التحذيرات": "warning",
    "all everything الكل": "info",
    "completions completed finished done reports results التقارير": ("run.completed", "run.partial"),
    "stalls stalled stuck": ("run.stalled", "run.recovered"),
    "approvals gates waiting": ("run.waiting",),
    "credit credits balance الرصيد": (
        "provider.low_credit",
        "provider.payment_required",
        "provider.allowance_spent",
    ),
    "providers provider": ("provider.*",),
    "watches changes": ("watch.changed",),
    "runs run المهام": ("run.*",),
}
_WORDS = {word: meaning for words, meaning in _MEANINGS.items() for word in words.split()}
_USUAL = [words.partition(" ")[0] for words in _MEANINGS]
_FILLERS = re.compile(
    "and|or|to|for|of|on|in|the|this|it|my|me|here|only|about|when|route|alerts?|chat|channel|group|هنا"
)
_OPTIONS = {
    "event": "events",
    "kind": "kinds",
    "project": "projects",
    "origin": "origins",
    "asker": "askers",
    "route": "routes",
    "group": "group_seconds",
    "quiet": "quiet_hours",
    "tz": "timezone",
    "private": "include_private",
}
_TOKEN = re.compile(r"""(?P<name>[a-z_]+)[:=](?P<value>"[^"]*"|\S+)|[^\s,،]+""", re.IGNORECASE)


@dataclass
class Reading:
    fields: dict[str, object] = field(default_factory=dict)
    """As they were typed, and not yet validated."""
    known: list[str] = field(default_factory=list)
    """The words that named alerts."""
    others: list[str] = field(default_factory=list)

    def refuse_the_others(self, names: Iterable[str] = ()) -> None:
        if self.others:
            typed = self.others[0]
            mend = suggestion(typed, [*_USUAL, *names])
            raise Invalid(say("routing.unknown_word", typed=typed[:40], mend=mend))


def read_words(text: str, names: Iterable[str] = ()) -> Reading:
    """A word that is one of `names`, such as a route's, is left among the others whatever else it means."""
    refuse_urls(text)
    reading, taken = Reading(), {name.lower() for name in names}
    for token in _TOKEN.finditer(text):
        word = token[0].strip("`'\".!?")
        if name := (token["name"] or "").lower():
            _add_option(reading.fields, name, token["value"].strip("`'\","))
        elif word.lower() in taken:
            reading.others.append(word)
        elif word.lower() in _WORDS or "." in word or "*" in word:
            reading.known.append(word.lower())
        elif word and not _FILLERS.fullmatch(word.lower()):
            reading.others.append(word)
    reading.fields = _matcher_of(reading.known, str(reading.fields.pop("events", ""))) | reading.fields
    return reading


def refuse_urls(text: str) -> None:
    """Before any other complaint, which would repeat the URL in a reply that is stored."""
    if "://" in text:
        raise Invalid(say("routing.no_urls_in_chat"))


def is_a_slip(word: str) -> bool:
    return nearest(word, _WORDS, cutoff=0.8) is not None


def _add_option(fields: dict[str, object], name: str, value: str) -> None:
    if name in PLATFORMS:
        name, value = "to", f"{name}:{value}"
    if fields.setdefault(_OPTIONS.get(name, name), value) != value:
        raise Invalid(say("chat.option_twice", name=name))


def _matcher_of(known: list[str], listed: str) -> dict[str, object]:
    """The words add up, whereas a matcher's severity would narrow its events."""
    words = [*known, *filter(None, listed.lower().split(","))]
    if len(words) > 1:  # in "failed runs" and "all failures", the broad word is only grammar
        words = [word for word in words if _WORDS.get(word) not in ("info", ("run.*",))] or words
    meanings = [_WORDS.get(word, (word,)) for word in words]
    if len(meanings) == 1 and isinstance(meanings[0], str):
        return {"severity": meanings[0]}
    events = [event for meaning in meanings for event in _events_of(meaning)]
    return {"events": list(dict.fromkeys(events))} if events else {}


def _events_of(meaning: tuple[str, ...] | Severity) -> Iterable[str]:
    return (event for event in EVENTS if is_at_least(meaning, event)) if isinstance(meaning, str) else meaning
