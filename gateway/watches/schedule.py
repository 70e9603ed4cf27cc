"""When a watch is due. Hours are time that has passed; days and weeks follow the clock on the wall."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from typing import Literal
from zoneinfo import ZoneInfo

from config.phrases import Phrase, say

Unit = Literal["minutes", "days", "weeks", "months"]


@dataclass(frozen=True)
class Schedule:
    every: int
    unit: Unit
    timezone: str
    since: date
    """The day from which days, weeks and months are counted."""
    at: time
    weekdays: tuple[int, ...] = ()
    """Monday is 0."""

    def after(self, check: datetime, rest: timedelta) -> datetime:
        """The turn that follows a check, which it leaves at least `rest` behind."""
        if self.unit == "minutes":
            return check + timedelta(minutes=self.every)
        zone = ZoneInfo(self.timezone)
        days = (check.astimezone(zone).date() + timedelta(days=n) for n in count())
        # By way of UTC, a time that the clocks skip falls an hour later, and one that they repeat comes once.
        turns = (datetime.combine(day, self.at, zone).astimezone(UTC) for day in days if self._falls_on(day))
        return next(turn for turn in turns if turn >= check + rest)

    @property
    def phrase(self) -> Phrase:
        if self.unit == "minutes":
            hours, minutes = divmod(self.every, 60)
            return (
                say("watch.every_minutes", count=self.every)
                if minutes
                else say("watch.every_hours", count=hours)
            )
        period = say(f"watch.every_{self.unit}", count=self.every)
        if self.weekdays:
            period = say("watch.on_days", period=period, days=_named(*self.weekdays))
        elif self.unit == "months":
            period = say("watch.on_day_of_month", period=period, day=self.since.day)
        return say("watch.at_time", period=period, time=f"{self.at:%H:%M}", zone=self.timezone)

    def _falls_on(self, day: date) -> bool:
        if self.unit == "months":
            months = 12 * (day.year - self.since.year) + day.month - self.since.month
            _, last = monthrange(day.year, day.month)
            return months % self.every == 0 and day.day == min(self.since.day, last)
        days = (day - self.since).days
        if self.unit == "weeks":
            return days // 7 % self.every == 0 and day.weekday() in self.weekdays
        return days % self.every == 0


def _named(first: int, *rest: int) -> Phrase:
    name = say(f"watch.weekday_{first}")
    return say("watch.listed", first=name, rest=_named(*rest)) if rest else name
