"""`/footnotes silence`."""

import re

from config.durations import STRETCH
from config.errors import Invalid
from config.phrases import say
from config.settings.alerts import ADMINS
from config.validation import validated
from gateway.alerts.chat.routes import routes_here
from gateway.alerts.chat.words import read_words
from gateway.alerts.lines import silence_line
from gateway.alerts.requests import SilenceRequest
from gateway.chat.buttons import Action
from gateway.chat.grammar import first_word
from gateway.chat.turn import Reply, Turn
from notifications.routes import silences

MOST_BUTTONS = 5
_DURATION = re.compile(rf"(?<!\S)(?:{STRETCH.pattern} ?)+", re.IGNORECASE)
_BECAUSE = re.compile(r"\s*(?:\bbecause\b|\breason:|\bبسبب\b)\s*", re.IGNORECASE)
_EVERYWHERE = ("all", "everything", "everywhere")


def silence(turn: Turn, words: str) -> Reply:
    verb, rest = first_word(words)
    if verb in ("", "list", "help"):
        return _list(turn)
    if verb in ("off", "end", "stop", "lift", "remove", "cancel"):
        return end(turn, rest)
    begun = turn.services.alerting.silence(turn.tx, _request(turn, words), turn.person)
    for earlier in silences.active(turn.tx):  # or a shorter time would seem to be set, and not be
        if earlier.id != begun.id and earlier.has_the_scope_of(begun):
            turn.services.alerting.end_silence(turn.tx, earlier.id, turn.person)
    line = say("routing.silenced", line=silence_line(begun, turn.channel.timezone))
    return turn.reply(line, buttons=(turn.button(Action.END_SILENCE, begun.id),))


def end(turn: Turn, typed: str) -> Reply:
    """Without an id, it ends the silences that this chat is under, or all where no route leads."""
    typed, names = typed.strip("`'\".").lower(), [each.name for each in routes_here(turn)]
    is_all = typed in _EVERYWHERE or not names
    ours = [each.id for each in silences.active(turn.tx) if is_all or any(map(each.is_on, names))]
    ended = ours if typed in ("", *_EVERYWHERE) else [typed]
    for silence_id in ended:
        turn.services.alerting.end_silence(turn.tx, silence_id, turn.person)
    if ended:
        return turn.reply(say("routing.silence_ended", ids=", ".join(ended)))
    return turn.reply(
        say("routing.silences_elsewhere" if silences.active(turn.tx) else "routing.no_silences")
    )


def _list(turn: Turn) -> Reply:
    active = silences.active(turn.tx)
    return turn.reply(
        [silence_line(each, turn.channel.timezone) for each in active] or say("routing.no_silences"),
        say("routing.silence_usage"),
        buttons=tuple(
            turn.button(Action.END_SILENCE, each.id, naming=each.id) for each in active[:MOST_BUTTONS]
        ),
    )


def _request(turn: Turn, text: str) -> SilenceRequest:
    """Unless routes are named, it is on those that lead to this chat, and on all when none does."""
    words, *reason = _BECAUSE.split(text, maxsplit=1)
    if not (duration := _DURATION.search(words)):
        raise Invalid(say("routing.how_long"))
    names = [*(each.name for each in turn.services.alerting.routes.all(turn.tx)), ADMINS]
    reading = read_words(f"{words[: duration.start()]} {words[duration.end() :]}", [*names, *_EVERYWHERE])
    lowered = {name.lower(): name for name in names}
    named = [lowered[word.lower()] for word in reading.others if word.lower() in lowered]
    is_everywhere = any(word.lower() in _EVERYWHERE for word in reading.others)
    reading.others = [word for word in reading.others if word.lower() not in (*lowered, *_EVERYWHERE)]
    reading.refuse_the_others(names)
    routes = named or ([] if is_everywhere else [each.name for each in routes_here(turn)])
    fields = {"duration": duration[0], "routes": routes, "reason": "".join(reason).strip('"') or None}
    return validated(SilenceRequest, fields | reading.fields)
