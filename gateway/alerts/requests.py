"""What a caller may ask of the service, read the same way from every door."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from config.durations import seconds_in
from config.errors import Invalid
from config.phrases import say
from config.settings.alerts import Matcher
from config.settings.section import Many, written

LONGEST_SILENCE = timedelta(days=90)


def _duration(typed: str) -> timedelta:
    seconds = seconds_in(typed)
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
