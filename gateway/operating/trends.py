"""Spending and runs, day by day. A day is a UTC day, as it is for the caps."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import bindparam, func, select

from storage.runs.model import Status
from storage.runs.tables import runs
from storage.spending.ledger import calls
from storage.transactions import Reader

OUTCOMES = (Status.COMPLETED, Status.PARTIAL, Status.FAILED, Status.CANCELLED)

_IS_SETTLED = calls.c.state == "done"
_SPENDING = (
    select(
        calls.c.provider,
        func.count(),
        func.coalesce(func.sum(calls.c.usd).filter(_IS_SETTLED), 0),
        func.coalesce(func.sum(calls.c.usd).filter(~_IS_SETTLED), 0),
        func.count().filter(calls.c.usd.is_(None), calls.c.is_paid),
    )
    .where(calls.c.started_at >= bindparam("start"), calls.c.started_at < bindparam("end"))
    .group_by(calls.c.provider)
)
_ENDINGS = select(*(func.count().filter(runs.c.status == each) for each in OUTCOMES)).where(
    runs.c.finished_at >= bindparam("start"),
    runs.c.finished_at < bindparam("end"),
    runs.c.parent_id.is_(None),
)


@dataclass(frozen=True)
class Spent:
    calls: int = 0
    usd: float = 0
    reserved_usd: float = 0
    """For calls that are under way or were never answered, and may cost up to this."""
    unpriced: int = 0
    """Paid calls whose cost is unknown. Neither sum holds them."""

    @classmethod
    def sum(cls, parts: Iterable["Spent"]) -> "Spent":
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))


@dataclass(frozen=True)
class Day:
    day: date
    by_provider: dict[str, Spent]
    runs: dict[str, int]
    """Those that ended that day, by outcome. A swarm is one."""

    @property
    def spent(self) -> Spent:
        return Spent.sum(self.by_provider.values())


def last_days(reader: Reader, count: int) -> list[Day]:
    """Oldest first, and today last."""
    today = reader.now.astimezone(UTC).date()
    return [_day(reader, today - timedelta(days=ago)) for ago in reversed(range(count))]


def by_provider(days: Iterable[Day]) -> dict[str, Spent]:
    """The dearest first."""
    parts = defaultdict(list)
    for day in days:
        for provider, spent in day.by_provider.items():
            parts[provider].append(spent)
    sums = {provider: Spent.sum(each) for provider, each in parts.items()}
    return dict(sorted(sums.items(), key=lambda pair: (-pair[1].usd, pair[0])))


def _day(reader: Reader, day: date) -> Day:
    start = datetime.combine(day, time(), UTC)
    span = {"start": start, "end": start + timedelta(days=1)}
    spending = {row.provider: Spent(*tuple(row)[1:]) for row in reader.all(_SPENDING, **span)}
    return Day(day, spending, dict(zip(OUTCOMES, reader.all(_ENDINGS, **span)[0], strict=True)))
