"""Slows down the guessing of a token."""

import math
from datetime import datetime, timedelta

from config.phrases import say
from gateway.access.limits import OverLimit

MOST_FAILURES = 10
WINDOW = timedelta(minutes=5)


class Throttle:
    def __init__(self) -> None:
        self._attempts: dict[str, list[datetime]] = {}

    def admit(self, client: str, now: datetime) -> None:
        """An attempt counts as failed from its start, so that many at once gain nothing."""
        self._attempts = {
            who: times for who, times in self._attempts.items() if times and times[-1] > now - WINDOW
        }
        recent = [at for at in self._attempts.get(client, ()) if at > now - WINDOW]
        if len(recent) >= MOST_FAILURES:
            minutes = math.ceil((recent[0] + WINDOW - now) / timedelta(minutes=1))
            raise OverLimit(say("panel.throttled", count=minutes), [])
        self._attempts[client] = [*recent, now]

    def succeeded(self, client: str) -> None:
        del self._attempts.get(client, [])[-1:]
