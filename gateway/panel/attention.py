"""What the bell and the banner of every page show. Like the warnings themselves, they are for admins."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import func, select

from config.phrases import Phrase
from config.settings.alerts import EVENTS
from notifications.alerts.ledger import IS_OPEN
from notifications.model import Notice
from notifications.tables import alerts
from storage.safe import Safe
from storage.transactions import Reader

if TYPE_CHECKING:
    from gateway.panel.visit import Visit

IS_AN_ACTIVE_WARNING = IS_OPEN & alerts.c.event.in_([event for event in EVENTS if EVENTS[event] != "info"])
_IS_AN_ERROR = alerts.c.event.in_([event for event in EVENTS if EVENTS[event] == "error"])
_WORST = (
    select(alerts.c.notice, func.count().over().label("among"))
    .where(IS_AN_ACTIVE_WARNING)
    .order_by(_IS_AN_ERROR.desc(), alerts.c.serial.desc())
    .limit(1)
)


@dataclass(frozen=True)
class Attention:
    warnings: int
    worst: Notice | None
    """The latest error, or else the latest warning."""
    wrong_key: Phrase | None

    @property
    def is_an_error(self) -> bool:
        return self.worst is not None and EVENTS[self.worst.event] == "error"


async def of(visit: "Visit") -> Attention | None:
    """bell.html and banner.html see it as `attention`."""
    return await visit.app.database.read(_look, visit.app.current.safe) if visit.person.is_admin else None


def _look(reader: Reader, safe: Safe) -> Attention:
    row, wrong_key = reader.first(_WORST), safe.trouble(reader)
    return Attention(
        row.among if row else 0, row.notice if row else None, wrong_key.phrase if wrong_key else None
    )
