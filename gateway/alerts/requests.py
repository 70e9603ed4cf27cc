"""What a caller may ask of the service, read the same way from every door."""

import re
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from config.errors import Invalid
from config.phrases import say
from config.settings.alerts import Matcher
from config.settings.section import Many, written

LONGEST_SILENCE = timedelta(days=90)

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


def _duration(typed: str) -> timedelta:
    if not typed.strip() or STRETCH.sub("", typed).strip():
        raise Invalid(say("routing.bad_duration", typed=typed[:40]))
    stretches = STRETCH.findall(typed.lower())
    seconds = sum((_NUMBERS.get(number) or float(number)) * _UNITS[unit] for number, unit in stretches)
    if not 0 < seconds <= LONGEST_SILENCE.total_seconds():
        raise Invalid(say("routing.duration_out_of_range", days=LONGEST_SILENCE.days))
    return timedelta(seconds=seconds)


Duration = Annotated[timedelta, written(_duration)]


class SilenceRequest(Matcher):
    duration: Duration
    """How long it lasts, such as `2h`."""
    routes: Many[str] = ()
    """The routes that it is on. Unset: all of them, and the admins' direct messages."""
    reason: str | None = Field(None, max_length=200)
    """Shown beside it."""


def seconds_in(typed: str) -> str:
    """A bare number is seconds already."""
    return typed if typed.isdecimal() else str(round(_duration(typed).total_seconds()))
