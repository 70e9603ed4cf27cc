"""All that the gateway does by the clock."""

from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from adapters.port import Adapter
from gateway.app import App
from gateway.chat.inbox import ChatInbox
from gateway.operating.allowance import Allowance
from gateway.operating.history import apply_retention
from gateway.operating.pulse import Pulse
from gateway.operating.timekeeping import Timekeeper
from gateway.watches.ticking import keep_ticking
from notifications.monitor import Monitor, daily_caps
from storage.database import StorageFailed

TIDY_SECONDS = 600

Chore = Callable[[], Awaitable[None]]


class Upkeep:
    def __init__(self, app: App, inbox: ChatInbox, platforms: Mapping[str, Adapter]) -> None:
        settings, database = app.configuration.settings, app.database
        timekeeper = Timekeeper(app.clock)
        steady = timekeeper.when_steady  # nothing expires because the machine's clock jumped
        duties: list[Chore] = [
            timekeeper.check,
            Pulse(database, platforms).beat,
            app.runner.reclaim,
            steady(partial(database.write, app.services.decisions.remind_and_expire)),
        ]
        self._app = app
        self._tidying: list[Chore] = [
            app.libraries.prune,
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
            caps=daily_caps(settings),
            usage=partial(database.read, Allowance(settings.storage).usage),
        )

    def loops(self) -> list[Coroutine[Any, Any, None]]:
        app = self._app
        return [
            self.monitor.run(),
            # These are apart from the monitor, which contacts no provider and has to be quick.
            self._every(app.configuration.settings.monitor.interval_seconds, app.web.balances.refresh_due),
            self._every(TIDY_SECONDS, *self._tidying),
            keep_ticking(app.database, app.services.watches),
        ]

    async def _every(self, seconds: float, *chores: Chore) -> None:
        while True:
            for chore in chores:
                with suppress(StorageFailed):  # the monitor reports that
                    await chore()
            await self._app.clock.sleep(seconds)
