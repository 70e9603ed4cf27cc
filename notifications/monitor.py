"""Looks over the stored state at intervals, for what no transaction raised. See docs/alerts.md."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial

import structlog

from adapters.port import Adapter
from config.clock import Clock
from config.errors import FootnotesError
from config.phrases import Phrase, say
from config.settings.alerts import MonitorSettings
from notifications.alerts import Alerts, Notice, ledger, wording
from notifications.alerts.raising import raises_alerts, stall_episode
from storage.database import Database
from storage.runs import queries
from storage.runs.model import Run, Status
from storage.transactions import Reader, Transaction

log = structlog.get_logger()

Duty = Callable[[], Awaitable[None]]

BRIEF_OUTAGE_SECONDS = 30
LONGEST_DUTY_SECONDS = 60
LATENESS_SECONDS = 30
_OWN_EPISODE = "monitor"


def is_stalled(run: Run, now: datetime, settings: MonitorSettings) -> bool:
    return run.status is Status.RUNNING and _idle_seconds(run, now) >= settings.stall_seconds


class Monitor:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        settings: MonitorSettings,
        alerts: Alerts,
        adapters: Mapping[str, Adapter],
        duties: Sequence[Duty],
    ) -> None:
        self._database = database
        self._clock = clock
        self._settings = settings
        self._alerts = alerts
        self._adapters = adapters
        self._duties = duties
        self._down_since: dict[str, float] = {}
        self._checked_at: float | None = None
        self._failed = False
        self._unreported: Phrase | None = None

    @property
    def healthy(self) -> bool:
        """The latest check went well, and the next is not overdue."""
        return self._checked_at is not None and not self._failed and self._overdue_after() is None

    async def run(self) -> None:
        """Check at once and then at every interval, until cancelled."""
        from apscheduler.schedulers.asyncio import AsyncIOScheduler  # slow to import

        is_time = asyncio.Event()

        async def tick() -> None:
            is_time.set()

        scheduler = AsyncIOScheduler(timezone=UTC)
        scheduler.add_job(tick, "interval", seconds=self._settings.interval_seconds, misfire_grace_time=None)
        scheduler.start()
        try:
            while True:
                await self.check()
                await is_time.wait()
                is_time.clear()
                if seconds := self._overdue_after():
                    self._unreported = say("alert.check_missed", time=wording.duration(seconds))
        finally:
            scheduler.shutdown(wait=False)

    async def check(self) -> None:
        # The duties come first: a dead worker's run is to be freed, and not reported as stalled.
        steps = [*self._duties, self._raise_missed_outcomes, self._watch_runs]
        steps += [partial(self._watch_adapter, platform) for platform in self._adapters]
        failures = [failure for step in steps if (failure := await _failure_of(step))]
        self._unreported = self._unreported or next(iter(failures), None)
        self._failed = bool(await _failure_of(self._report_on_itself) or failures)
        self._checked_at = self._clock.monotonic()

    def _overdue_after(self) -> float | None:
        """The seconds since the latest check, if a check has been missed since."""
        seconds = 0 if self._checked_at is None else self._clock.monotonic() - self._checked_at
        return seconds if seconds > 2 * self._settings.interval_seconds + LATENESS_SECONDS else None

    async def _raise_missed_outcomes(self) -> None:
        missed = await self._database.read(queries.awaiting_alert)
        await asyncio.gather(*(self._database.write(self._alerts.run_ended, run) for run in missed))

    async def _watch_runs(self) -> None:
        if await self._database.read(self._stalled_or_recovered):
            await self._database.write(self._raise_stalls_and_recoveries)

    def _stalled_or_recovered(self, reader: Reader) -> list[Run]:
        running = [run for run in queries.with_status(reader, [Status.RUNNING]) if raises_alerts(run)]
        warned = ledger.open_among(reader, [stall_episode(run) for run in running])
        return [
            run
            for run in running
            if is_stalled(run, reader.now, self._settings) != (stall_episode(run) in warned)
        ]

    def _raise_stalls_and_recoveries(self, tx: Transaction) -> None:
        for run in self._stalled_or_recovered(tx):
            if is_stalled(run, tx.now, self._settings):
                warning = wording.stalled(run, _idle_seconds(run, tx.now))
                self._alerts.raise_event(tx, warning, run=run, episode=stall_episode(run))
            else:
                self._alerts.end_episode(tx, stall_episode(run), wording.recovered(run), run=run)

    async def _watch_adapter(self, platform: str) -> None:
        health, now = self._adapters[platform].health(), self._clock.monotonic()
        episode, name = f"adapter:{platform}", platform.title()
        down = [each for each in (health.inbound, health.outbound) if each.state == "down"]
        if down and now - self._down_since.setdefault(platform, now) >= BRIEF_OUTAGE_SECONDS:
            reasons = tuple(each.why for each in down if each.why)[:1]
            await self._begin(
                episode, Notice("adapter.down", say("alert.adapter_down", platform=name), reasons)
            )
        elif not down and health.inbound.state == "up":
            self._down_since.pop(platform, None)
            await self._end(
                episode, Notice("adapter.recovered", say("alert.adapter_recovered", platform=name))
            )

    async def _report_on_itself(self) -> None:
        """A failure is kept until it is stored, since the database may be what failed."""
        if self._unreported is None:
            await self._end(_OWN_EPISODE, None)
        else:
            notice = Notice("monitor.failed", say("alert.monitor_failed"), (self._unreported,))
            await self._begin(_OWN_EPISODE, notice)
            self._unreported = None

    # These two read first, so that a check which finds nothing new writes nothing.

    async def _begin(self, episode: str, warning: Notice) -> None:
        if not await self._database.read(ledger.open_among, [episode]):
            await self._database.write(self._alerts.raise_event, warning, episode=episode)

    async def _end(self, episode: str, recovery: Notice | None) -> None:
        if await self._database.read(ledger.open_among, [episode]):
            await self._database.write(self._alerts.end_episode, episode, recovery)


def _idle_seconds(run: Run, now: datetime) -> float:
    return (now - (run.progress_at or now)).total_seconds()


async def _failure_of(step: Duty) -> Phrase | None:
    try:
        async with asyncio.timeout(LONGEST_DUTY_SECONDS):
            await step()
    except Exception as error:
        log.exception("monitor step failed")
        if isinstance(error, FootnotesError):
            return error.phrase
        return say("alert.step_failed", error=type(error).__name__)
    return None
