"""How many runs one person may have and start."""

import math
from datetime import timedelta

from sqlalchemy import select

from config.errors import FootnotesError
from config.phrases import Phrase, say
from config.settings.gateway import ChatSettings
from gateway.access.people import Person
from storage.runs import queries
from storage.runs.model import ACTIVE, Run
from storage.runs.tables import runs
from storage.transactions import Reader

_HOUR = timedelta(hours=1)


class OverLimit(FootnotesError):
    code = "over_limit"

    def __init__(self, phrase: Phrase, active: list[Run]) -> None:
        super().__init__(phrase)
        self.active = active


def check(reader: Reader, person: Person, settings: ChatSettings) -> None:
    theirs = (runs.c.asker.in_(person.accounts), runs.c.parent_id.is_(None))
    is_active, is_recent = runs.c.status.in_(ACTIVE), runs.c.created_at > reader.now - _HOUR
    rows = reader.all(select(runs.c.status, runs.c.created_at).where(*theirs, is_active | is_recent))
    recent = sorted(row.created_at for row in rows if row.created_at > reader.now - _HOUR)
    if sum(row.status in ACTIVE for row in rows) >= settings.active_runs:
        phrase = say("access.too_many_active", most=settings.active_runs)
    elif len(recent) >= settings.runs_per_hour:
        wait = recent[-settings.runs_per_hour] + _HOUR - reader.now
        minutes = math.ceil(wait.total_seconds() / 60)
        phrase = say("access.too_many_this_hour", most=settings.runs_per_hour, minutes=minutes)
    else:
        return
    raise OverLimit(phrase, queries.matching(reader, *theirs, is_active))
