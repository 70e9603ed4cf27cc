"""Lengths of time, as people type them and as they are told."""

import re

from config.errors import Invalid
from config.phrases import Phrase, say

_UNITS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "دقيقة", "دقائق"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours", "ساعة", "ساعات"), 3600),
    **dict.fromkeys(("d", "day", "days", "يوم", "أيام"), 86_400),
    **dict.fromkeys(("w", "week", "weeks", "أسبوع"), 604_800),
}
_NUMBERS = {"half an": 0.5, "an": 1, "a": 1} | {
    word: number
    for number, word in enumerate("one two three four five six seven eight nine ten".split(), 1)  # noqa: SIM905
}
# One stretch of a duration, such as `2h`, `1.5 hours` or `two days`.
STRETCH = re.compile(
    rf"(\d{{1,6}}(?:\.\d{{1,3}})?|\b(?:{'|'.join(_NUMBERS)})(?= )) ?({'|'.join(_UNITS)})(?![^\W\d])",
    re.IGNORECASE,
)


def seconds_in(typed: str) -> float:
    """One stretch or several, as in `1h30m`."""
    if not typed.strip() or STRETCH.sub("", typed).strip():
        raise Invalid(say("request.bad_time", typed=typed[:40]))
    stretches = STRETCH.findall(typed.lower())
    return sum(float(_NUMBERS.get(number, number)) * _UNITS[unit] for number, unit in stretches)


def whole_seconds_in(typed: str) -> int:
    """For a value that counts in seconds, where a bare number needs no unit."""
    return round(seconds_in(f"{typed}s" if typed.isdecimal() else typed))


def duration(seconds: float) -> Phrase:
    """To the second under an hour, to the minute under two days, and to the hour above."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        days, hours = divmod(hours, 24)
        return say("alert.days" if hours else "alert.whole_days", days=days, hours=hours)
    if hours:
        return say("alert.hours" if minutes else "alert.whole_hours", hours=hours, minutes=minutes)
    if minutes:
        return say("alert.minutes" if seconds else "alert.whole_minutes", minutes=minutes, seconds=seconds)
    return say("alert.seconds", seconds=seconds)
