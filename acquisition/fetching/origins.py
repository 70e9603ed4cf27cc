"""Politeness towards each origin, across all runs: few requests at once, and pauses when asked."""

import asyncio
import math
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from acquisition.fetching.hops import Hop, Reply, Send
from acquisition.fetching.tables import origin_pauses
from acquisition.transport.failures import RequestFailed
from acquisition.transport.retry_after import retry_after
from config.clock import Clock
from config.phrases import Phrase, say
from config.settings.web import AcquisitionSettings
from storage.database import Database
from storage.transactions import Reader, Transaction

# After each refusal in a row that names no time. Short at first, since it may be one page's fault;
# then longer than anybody waits, so that runs turn to other sites.
BACK_OFF_SECONDS = (1, 1, 2, 2, 4, 4, 120)
FORGOTTEN_AFTER = timedelta(minutes=10)


@dataclass
class _Origin:
    slots: asyncio.Semaphore
    last_used: datetime
    paused_until: datetime | None = None
    next_start: float = -math.inf
    """By `Crawl-delay`, in monotonic time, so that a clock which is set back holds nothing up."""
    present: int = 0
    """Requests that are under way or waiting."""
    refusals: int = 0


class Origins:
    def __init__(self, settings: AcquisitionSettings, database: Database, clock: Clock) -> None:
        self._settings = settings
        self._database = database
        self._clock = clock
        self._origins: dict[str, _Origin] = {}

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        async with self._turn(hop) as origin:
            refusals_before = origin.refusals
            reply = await send(hop)
            if reply.asks_to_wait:
                await self._pause(hop, origin, reply)
            elif origin.refusals == refusals_before:  # an older success says nothing about a newer refusal
                origin.refusals = 0
            return reply

    @asynccontextmanager
    async def _turn(self, hop: Hop) -> AsyncIterator[_Origin]:
        origin = self._origin(hop.origin)
        if origin.present >= self._settings.origin_at_once + self._settings.origin_waiting:
            raise _throttled(say("fetch.origin_busy", host=hop.host))
        deadline = self._clock.monotonic() + self._settings.origin_wait_seconds
        origin.present += 1
        try:
            await self._take_slot(hop, origin)
            try:
                await self._sit_out_pauses(hop, origin, deadline)
                yield origin
            finally:
                origin.slots.release()
        finally:
            origin.present -= 1

    def _origin(self, name: str) -> _Origin:
        now = self._clock.now()
        if name not in self._origins:
            recent = now - FORGOTTEN_AFTER
            self._origins = {n: o for n, o in self._origins.items() if o.present or o.last_used > recent}
            self._origins[name] = _Origin(asyncio.Semaphore(self._settings.origin_at_once), now)
        self._origins[name].last_used = now
        return self._origins[name]

    async def _take_slot(self, hop: Hop, origin: _Origin) -> None:
        arrived = self._clock.monotonic()
        try:
            async with asyncio.timeout(self._settings.origin_wait_seconds):
                await origin.slots.acquire()
        except TimeoutError:
            raise _throttled(say("fetch.origin_busy", host=hop.host)) from None
        finally:
            hop.trail.waited_seconds += self._clock.monotonic() - arrived

    async def _sit_out_pauses(self, hop: Hop, origin: _Origin, deadline: float) -> None:
        while True:
            # Another process, or this one before a restart, may have been told to wait.
            stored = await self._database.read(_paused_until, hop.origin)
            now = self._clock.now()
            paused_for = (max(stored or now, origin.paused_until or now) - now).total_seconds()
            wait = max(paused_for, origin.next_start - self._clock.monotonic() if hop.delay else 0)
            if wait <= 0:
                origin.next_start = max(origin.next_start, self._clock.monotonic() + hop.delay)
                return
            if self._clock.monotonic() + wait > deadline:
                raise _throttled(say("fetch.origin_paused", host=hop.host, count=math.ceil(wait)))
            await self._clock.sleep(wait)
            hop.trail.waited_seconds += wait

    async def _pause(self, hop: Hop, origin: _Origin, reply: Reply) -> None:
        now = self._clock.now()
        seconds = retry_after(reply.headers, now)
        if seconds is None:
            step = BACK_OFF_SECONDS[min(origin.refusals, len(BACK_OFF_SECONDS) - 1)]
            seconds = random.uniform(step / 2, step)
        origin.refusals += 1
        origin.paused_until = max(origin.paused_until or now, now + timedelta(seconds=seconds))
        await self._database.write(_extend_pause, hop.origin, origin.paused_until)


def _throttled(why: Phrase) -> RequestFailed:
    return RequestFailed(why, code="origin_throttled")


def _paused_until(reader: Reader, origin: str) -> datetime | None:
    until: datetime | None = reader.value(select(origin_pauses.c.until).filter_by(origin=origin))
    return until


def _extend_pause(tx: Transaction, origin: str, until: datetime) -> None:
    tx.execute(delete(origin_pauses).where(origin_pauses.c.until < tx.now))
    if not tx.insert_if_new(origin_pauses, origin=origin, until=until):
        shorter = origin_pauses.c.until < until
        tx.execute(update(origin_pauses).filter_by(origin=origin).where(shorter).values(until=until))
