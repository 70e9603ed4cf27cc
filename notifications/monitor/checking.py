"""Runs the checks, and reports on itself."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial

import structlog

from adapters.port import Adapter
from config.clock import Clock
from config.durations import duration
from config.errors import FootnotesError
from config.phrases import Phrase, say
from config.settings.monitor import MonitorSettings
from config.ticks import ticks
from notifications import retention
from notifications.alerts import Alerts, Notice
from notifications.monitor import credit, dead_man, outlets, runs, space
from notifications.monitor.lookouts import Change, Lookout, while_it_lasts
from notifications.monitor.space import Usage
from storage.database import Database
from storage.spending.model import Cap
from storage.transactions import Reader, Transaction

log = structlog.get_logger()

Duty = Callable[[], Awaitable[None]]
Measure = Callable[[], Awaitable[Sequence[Usage]]]

LONGEST_DUTY_SECONDS = 60
LATENESS_SECONDS = 30


class Monitor:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        settings: MonitorSettings,
        alerts: Alerts,
        adapters: Mapping[str, Adapter],
        duties: Sequence[Duty],
        *,
        caps: Callable[[], Sequence[Cap]] = tuple,
        usage: Measure | None = None,
    ) -> None:
        self._database = database
        self._clock = clock
        self._settings = settings
        self._alerts = alerts
        lookouts: list[Lookout] = [
            runs.missed,
            partial(runs.stalls, settings),
            credit.troubles,
            partial(credit.balances, settings),
            partial(credit.spending, caps),
            outlets.Outages(adapters, clock),
            outlets.unreachable,
            _old_records,
        ]
        # The duties come first: a dead worker's run is to be freed, and not reported as stalled.
        self._steps: list[Duty] = [*duties, *(partial(self._look, lookout) for lookout in lookouts)]
        self._steps += [partial(self._measure, usage)] if usage else []
        self._checked_at: float | None = None
        self._has_checked = asyncio.Event()
        self._failed = False
        self._unreported: Phrase | None = None

    @property
    def healthy(self) -> bool:
        """The latest check went well, and the next is neither overdue nor called off."""
        return self._checked_at is not None and not self._failed and self._overdue_after() is None

    async def run(self) -> None:
        """Check at once and then at every interval, until cancelled."""
        all_is_well = asyncio.Event()
        try:
            async with ticks(self._settings.interval_seconds) as next_tick, asyncio.TaskGroup() as tasks:
                if url := self._settings.ping_url:
                    tasks.create_task(dead_man.ping(url, all_is_well))
                await self._keep_checking(next_tick, all_is_well)
        finally:
            self._checked_at = None

    async def check(self) -> None:
        failures = [failure for step in self._steps if (failure := await _failure_of(step))]
        self._unreported = self._unreported or next(iter(failures), None)
        self._failed = bool(await _failure_of(self._report_on_itself) or failures)
        self._checked_at = self._clock.monotonic()
        self._has_checked.set()

    async def first_check(self) -> None:
        await self._has_checked.wait()

    async def _keep_checking(
        self, next_tick: Callable[[], Awaitable[None]], all_is_well: asyncio.Event
    ) -> None:
        while True:
            await self.check()
            if self.healthy:
                all_is_well.set()
            await next_tick()
            if seconds := self._overdue_after():
                self._unreported = say("alert.check_missed", time=duration(seconds))

    def _overdue_after(self) -> float | None:
        """The seconds since the latest check, if a check has been missed since."""
        seconds = 0 if self._checked_at is None else self._clock.monotonic() - self._checked_at
        return seconds if seconds > 2 * self._settings.interval_seconds + LATENESS_SECONDS else None

    async def _look(self, lookout: Lookout) -> None:
        def bring_in_line(tx: Transaction) -> None:
            for change in list(lookout(tx, self._alerts)):  # looked at again, now that nobody else writes
                change(tx)

        if await self._database.read(lambda reader: next(lookout(reader, self._alerts), None)):
            await self._database.write(bring_in_line)

    async def _measure(self, usage: Measure) -> None:
        await self._look(partial(space.shortages, await usage()))

    async def _report_on_itself(self) -> None:
        """A failure is kept until it is stored, since the database may be what failed."""
        why = self._unreported
        warning = Notice("monitor.failed", say("alert.monitor_failed"), (why,)) if why else None
        await self._look(partial(while_it_lasts, episode="monitor", warning=warning))
        self._unreported = None


def _old_records(reader: Reader, _alerts: Alerts) -> Iterator[Change]:
    if retention.is_due(reader):
        yield retention.prune


async def _failure_of(step: Duty) -> Phrase | None:
    try:
        async with asyncio.timeout(LONGEST_DUTY_SECONDS):
            await step()
    except FootnotesError as error:
        log.error("monitor step failed", why=str(error))
        return error.phrase
    except Exception as error:
        log.exception("monitor step failed")
        return say("alert.step_failed", error=type(error).__name__)
    return None
