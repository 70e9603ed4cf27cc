"""A silence keeps matching alerts from being sent until it ends. They are not sent afterwards."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select

from config.errors import NotFound
from config.phrases import Phrase, say
from config.settings.alerts import ASKER, NOTIFY, Matcher
from notifications.routes.matching import described, mismatch
from notifications.tables import silences
from storage.runs.model import Run
from storage.transactions import Reader, Transaction

_ACTIVE = select(silences).where(silences.c.ends_at > bindparam("now")).order_by(silences.c.created_at.desc())


@dataclass(frozen=True, kw_only=True)
class Silence:
    id: str
    matcher: Matcher
    routes: tuple[str, ...]
    """Empty for all of them, and for the admins' direct messages."""
    author: str
    reason: str | None
    created_at: datetime
    ends_at: datetime

    @property
    def scope(self) -> Phrase:
        what = described(self.matcher)
        if self.routes:
            return say("routes.on_routes", what=what, routes=", ".join(self.routes))
        return say("routes.on_every_route", what=what)

    def has_the_scope_of(self, other: "Silence") -> bool:
        return self.matcher == other.matcher and set(self.routes) == set(other.routes)

    def is_on(self, route: str) -> bool:
        """What a member is told of their own runs is not an admin's to silence."""
        return route in self.routes if self.routes else route not in (ASKER, NOTIFY)

    def covers(self, route: str, event: str, run: Run | None) -> bool:
        return self.is_on(route) and mismatch(self.matcher, event, run) is None


def active(reader: Reader) -> list[Silence]:
    """Newest first."""
    return [Silence(**row._asdict()) for row in reader.all(_ACTIVE, now=reader.now)]


def begin(tx: Transaction, silence: Silence) -> None:
    tx.execute(silences.delete().where(silences.c.ends_at <= tx.now))
    tx.insert(silences, **vars(silence))


def end(tx: Transaction, silence_id: str) -> None:
    if all(silence.id != silence_id for silence in active(tx)):
        raise NotFound(say("routes.no_such_silence", typed=silence_id[:40]))
    tx.execute(silences.delete().where(silences.c.id == silence_id))
