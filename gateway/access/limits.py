"""How many runs one person may have and start, and how often they may reach out without one."""

import math
from collections import defaultdict
from datetime import timedelta

from sqlalchemy import bindparam, select

from config.clock import Clock
from config.errors import FootnotesError
from config.phrases import Phrase, say
from config.settings.gateway import ChatSettings
from gateway.access.people import Person
from storage.runs import queries
from storage.runs.model import ACTIVE, PARKED, SCHEDULED, Run
from storage.runs.tables import runs
from storage.transactions import Reader

MOST_PARKED = 10
SEARCHES_PER_MINUTE = 30
_HOUR = timedelta(hours=1)
_OPEN_OR_RECENT = select(runs.c.id, runs.c.status, runs.c.created_at, runs.c.parent_id).where(
    runs.c.asker.in_(bindparam("accounts", expanding=True)),
    runs.c.origin != SCHEDULED,
    runs.c.finished_at.is_(None) | (runs.c.created_at > bindparam("since")),
)


class OverLimit(FootnotesError):
    code = "over_limit"

    def __init__(self, phrase: Phrase, unfinished: list[Run]) -> None:
        super().__init__(phrase)
        self.unfinished = unfinished


def check(reader: Reader, person: Person, settings: ChatSettings) -> None:
    since = reader.now - _HOUR
    rows = [
        r for r in reader.all(_OPEN_OR_RECENT, accounts=[*person.accounts], since=since) if not r.parent_id
    ]
    active, parked = ([row.id for row in rows if row.status in statuses] for statuses in (ACTIVE, PARKED))
    recent = sorted(row.created_at for row in rows if row.created_at > since)
    if len(active) >= settings.active_runs:
        phrase, listed = say("access.too_many_active", most=settings.active_runs), active
    elif len(parked) >= MOST_PARKED:
        phrase, listed = say("access.too_many_parked", most=MOST_PARKED), parked
    elif len(recent) >= settings.runs_per_hour:
        minutes = math.ceil((recent[-settings.runs_per_hour] - since).total_seconds() / 60)
        phrase, listed = (
            say("access.too_many_this_hour", most=settings.runs_per_hour, minutes=minutes),
            active,
        )
    else:
        return
    raise OverLimit(phrase, queries.matching(reader, runs.c.id.in_(listed)))


class RecentCalls:
    """For what costs the installation something outside any run. Each process counts its own."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._times: defaultdict[tuple[str, str], list[float]] = defaultdict(list)

    def admit(self, person: Person, what: str, per_minute: int | None) -> None:
        if person.is_admin or per_minute is None:
            return
        now, times = self._clock.monotonic(), self._times[what, min(person.accounts)]
        times[:] = (at for at in times if at > now - 60)
        if len(times) >= per_minute:
            raise OverLimit(say("api.too_often", most=per_minute), [])
        times.append(now)
