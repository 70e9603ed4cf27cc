"""What a process knows of the others on its database, and whether it is the one that leads."""

import asyncio
import math
import os
import socket
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from pathlib import Path

import structlog

from config.settings import Settings
from gateway.cluster import roster
from gateway.cluster.roster import Entry, Process, Role
from gateway.home import holder_called, running_gateway
from gateway.parts import Part, alongside
from gateway.runs.presence import Presence
from gateway.runs.runner import Runner
from storage.database import Database, StorageFailed
from storage.transactions import Reader

# As shares of the lease. The last third is the time that a leader has for stepping down.
RENEWED_AFTER, GIVEN_UP_AFTER, SILENT_AFTER = 1 / 5, 2 / 3, 1 / 2

log = structlog.get_logger()


class Member:
    """On SQLite, where the data folder's lock admits one gateway, which therefore leads."""

    def __init__(self, settings: Settings, home: Path) -> None:
        self._settings = settings
        self._home = home

    @property
    def is_leading(self) -> bool:
        return True

    @property
    def answers_for_the_monitor(self) -> bool:
        return True

    @property
    def is_in_touch(self) -> bool:
        """With the database."""
        return True

    @asynccontextmanager
    async def joined(self, role: Role) -> AsyncIterator[None]:
        yield

    async def while_leading(self, work: Callable[[], Part]) -> None:
        """Start `work` whenever this process becomes the leader, and cancel it when that ends."""
        await work()

    def still_leads(self, reader: Reader) -> bool:
        """The fence in a transaction that commits the leader to something outside the database."""
        return True

    async def free_runs_of_the_dead(self, runner: Runner) -> None:
        await runner.reclaim()

    def slots(self, reader: Reader) -> int:
        """How many runs all processes together work at once."""
        return self._settings.runs.at_once

    def everyone(self, reader: Reader) -> list[Entry] | None:
        return None

    def leader(self, reader: Reader) -> str | None:
        """As people know it, if there is one."""
        return running_gateway(self._home)


class SharingMember(Member):
    """On PostgreSQL. Leases go by real time, as the database's clock does, and not by the injected clock."""

    def __init__(self, settings: Settings, home: Path, database: Database, presence: Presence) -> None:
        super().__init__(settings, home)
        self._database = database
        self._presence = presence
        self._length = settings.server.lease_seconds
        self._renewed_at = self._in_touch_since = self._leading_since = -math.inf
        self._stepping_down: asyncio.TimerHandle | None = None
        self._leads, self._stands_by = asyncio.Event(), asyncio.Event()

    @property
    def is_leading(self) -> bool:
        return self._leads.is_set()

    @property
    def answers_for_the_monitor(self) -> bool:
        """Not until its second check: the first reports old outages, when this may be the last gateway."""
        led_for = time.monotonic() - self._leading_since
        return self.is_leading and led_for > 2 * self._settings.monitor.interval_seconds

    @property
    def is_in_touch(self) -> bool:
        return time.monotonic() - self._renewed_at < self._length * SILENT_AFTER

    @asynccontextmanager
    async def joined(self, role: Role) -> AsyncIterator[None]:
        runs = self._settings.runs
        slots = runs.at_once if role == "worker" or runs.in_gateway else 0
        process = Process(self._presence.name, role, socket.gethostname(), os.getpid(), slots)
        await self._database.apart(roster.strike_off, self._presence.dead())
        await self._renew(process)
        try:
            async with alongside(self._keep_renewing(process)):
                yield
        finally:
            self._step_down()
            with suppress(StorageFailed):  # then the leases run out
                await self._database.apart(roster.strike_off, {process.name})

    async def while_leading(self, work: Callable[[], Part]) -> None:
        while True:
            await self._leads.wait()
            async with alongside(work()):
                await self._stands_by.wait()

    def still_leads(self, reader: Reader) -> bool:
        return roster.holder(reader) == self._presence.name

    async def free_runs_of_the_dead(self, runner: Runner) -> None:
        """Not at once after an outage: all leases have run out then, and their holders need a moment."""
        if self.is_in_touch and time.monotonic() - self._in_touch_since > self._length * SILENT_AFTER:
            await runner.reclaim(roster.LAPSED)

    def slots(self, reader: Reader) -> int:
        return roster.slots(reader)

    def everyone(self, reader: Reader) -> list[Entry]:
        return roster.alive(reader)

    def leader(self, reader: Reader) -> str | None:
        return next((holder_called(e.pid, e.host) for e in self.everyone(reader) if e.is_leading), None)

    async def _keep_renewing(self, process: Process) -> None:
        while True:
            await asyncio.sleep(self._length * RENEWED_AFTER)
            with suppress(StorageFailed):
                await self._renew(process)
                if self._database.failure:  # an idle standby has no other write to end it
                    await self._database.write(lambda _: None)

    async def _renew(self, process: Process) -> None:
        asked_at = time.monotonic()  # the database's lease begins later than this, and so ends later
        holds_the_lease = await self._database.apart(roster.renew, process, timedelta(seconds=self._length))
        if not self.is_in_touch:
            self._in_touch_since = time.monotonic()
        self._renewed_at = asked_at
        left = asked_at + self._length * GIVEN_UP_AFTER - time.monotonic()
        if holds_the_lease and left > 0:
            self._lead_for(left)
        else:
            self._step_down()

    def _lead_for(self, seconds: float) -> None:
        if self._stepping_down:
            self._stepping_down.cancel()
        self._stepping_down = asyncio.get_running_loop().call_later(seconds, self._step_down)
        if not self.is_leading:
            log.info("leading")
            self._leading_since = time.monotonic()
            self._stands_by.clear()
            self._leads.set()

    def _step_down(self) -> None:
        if self.is_leading:
            log.info("no longer leading")
            self._leads.clear()
            self._stands_by.set()
