"""All that is done by the clock."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial

from adapters.port import Adapter
from config.clock import Clock
from gateway.app import App
from gateway.chat.inbox import ChatInbox
from gateway.operating.allowance import Allowance
from gateway.operating.history import apply_retention
from gateway.operating.pulse import Pulse
from gateway.operating.timekeeping import Timekeeper
from gateway.parts import Part
from gateway.vault.keeping import keep_up
from gateway.watches.ticking import keep_ticking
from notifications.monitor import Monitor, daily_caps
from storage.database import StorageFailed

TIDY_SECONDS = 600

Chore = Callable[[], Awaitable[None]]


async def every(clock: Clock, seconds: float, *chores: Chore) -> None:
    while True:
        for chore in chores:
            with suppress(StorageFailed):  # the monitor reports that
                await chore()
        await clock.sleep(seconds)


def in_every_process(app: App) -> list[Part]:
    """What looks after a process's own memory and data folder."""
    return [
        every(app.clock, app.configuration.settings.monitor.interval_seconds, app.current.keep_up),
        every(app.clock, TIDY_SECONDS, app.libraries.prune),
    ]


class Upkeep:
    """What only the leading gateway does."""

    def __init__(self, app: App, inbox: ChatInbox, platforms: Mapping[str, Adapter]) -> None:
        settings, database = app.configuration.settings, app.database
        timekeeper = Timekeeper(app.clock)
        steady = timekeeper.when_steady  # nothing expires because the machine's clock jumped
        duties: list[Chore] = [
            timekeeper.check,
            Pulse(database, platforms).beat,
            partial(app.member.free_runs_of_the_dead, app.runner),
            steady(partial(database.write, app.services.decisions.remind_and_expire)),
        ]
        self._app = app
        self._tidying: list[Chore] = [
            steady(inbox.forget_old),
            steady(partial(apply_retention, database, settings.storage)),
        ]
        self.monitor = Monitor(
            database,
            app.clock,
            settings.monitor,
            app.alerts,
            platforms,
            duties,
            caps=lambda: daily_caps(app.current.settings),
            usage=partial(database.read, Allowance(settings.storage).usage),
        )

    def loops(self) -> list[Part]:
        app = self._app
        return [
            self.monitor.run(),
            # These are apart from the monitor, which contacts no provider and has to be quick.
            every(
                app.clock, app.configuration.settings.monitor.interval_seconds, app.web.balances.refresh_due
            ),
            every(app.clock, TIDY_SECONDS, *self._tidying),
            keep_ticking(app.database, app.services),
            keep_up(app),
        ]
