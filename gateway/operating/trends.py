"""Spending and runs, day by day. A day is a UTC day, as it is for the caps."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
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
        func.date(calls.c.started_at).label("day"),
        calls.c.provider,
        func.count().label("calls"),
        func.sum(calls.c.usd).filter(_IS_SETTLED).label("usd"),
        func.sum(calls.c.usd).filter(~_IS_SETTLED).label("reserved_usd"),
        func.count().filter(calls.c.usd.is_(None), calls.c.is_paid).label("unpriced"),
    )
    .where(calls.c.started_at >= bindparam("since"))
    .group_by("day", calls.c.provider)
)
# Among the conditions, the test for a parent would lead SQLite to that index, and through every run.
_ENDINGS = (
    select(
        func.date(runs.c.finished_at).label("day"),
        *(func.count().filter(runs.c.status == each, runs.c.parent_id.is_(None)) for each in OUTCOMES),
    )
    .where(runs.c.finished_at >= bindparam("since"))
    .group_by("day")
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
        return cls(*map(sum, zip(*(vars(each).values() for each in parts), strict=True)))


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
    days = [today - timedelta(days=ago) for ago in reversed(range(count))]
    since = datetime.combine(days[0], time(), UTC)
    spending: defaultdict[str, dict[str, Spent]] = defaultdict(dict)
    for row in reader.all(_SPENDING, since=since):
        spending[str(row.day)][row.provider] = Spent(
            row.calls, row.usd or 0, row.reserved_usd or 0, row.unpriced
        )
    endings: defaultdict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(OUTCOMES, 0))
    for row in reader.all(_ENDINGS, since=since):
        endings[str(row.day)] = dict(zip(OUTCOMES, tuple(row)[1:], strict=True))
    return [Day(day, spending[str(day)], endings[str(day)]) for day in days]


def by_provider(days: Iterable[Day]) -> dict[str, Spent]:
    """The dearest first."""
    parts = defaultdict(list)
    for day in days:
        for provider, spent in day.by_provider.items():
            parts[provider].append(spent)
    sums = {provider: Spent.sum(each) for provider, each in parts.items()}
    return dict(sorted(sums.items(), key=lambda pair: (-pair[1].usd, pair[0])))
