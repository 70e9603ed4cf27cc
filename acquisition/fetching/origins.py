"""Politeness towards each origin, across runs and processes: few requests at once, and pauses when asked."""

import math
import random
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, select, update

from acquisition.fetching.hops import Hop, Reply, Send
from acquisition.fetching.tables import origin_pauses
from acquisition.transport.failures import RequestFailed
from acquisition.transport.retry_after import retry_after
from acquisition.turnstiles import NoTurn, TurnLost, Turnstile
from config.clock import Clock
from config.phrases import Phrase, say
from config.settings.web import AcquisitionSettings
from storage.database import Database
from storage.transactions import Reader, Transaction

# After each refusal in a row that names no time. Short at first, since it may be one page's fault;
# then longer than anybody waits, so that runs turn to other sites.
BACK_OFF_SECONDS = (1, 1, 2, 2, 4, 4, 120)
FORGOTTEN_AFTER = timedelta(minutes=10)
_PAUSED_UNTIL = select(origin_pauses.c.until).where(origin_pauses.c.origin == bindparam("origin"))


@dataclass
class _Origin:
    turnstile: Turnstile
    last_used: datetime
    paused_until: datetime | None = None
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
        """A lost turn says nothing about the page, so the request gets a second one."""
        for _ in range(2):
            with suppress(TurnLost):
                return await self._in_turn(send, hop)
        raise _throttled(say("turns.lost", name=hop.host))

    async def _in_turn(self, send: Send, hop: Hop) -> Reply:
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
        patience = self._settings.origin_wait_seconds
        origin.present += 1
        try:
            async with AsyncExitStack() as stack:
                with self._waiting(hop) as arrived:
                    await stack.enter_async_context(origin.turnstile.turn(patience))
                await self._sit_out_pauses(hop, origin, arrived + patience)
                yield origin
        except NoTurn:
            raise _throttled(say("fetch.origin_busy", host=hop.host)) from None
        finally:
            origin.present -= 1

    def _origin(self, name: str) -> _Origin:
        now = self._clock.now()
        if name not in self._origins:
            recent = now - FORGOTTEN_AFTER
            self._origins = {n: o for n, o in self._origins.items() if o.present or o.last_used > recent}
            turnstile = Turnstile.to(name, self._settings.origin_at_once, self._database, self._clock)
            self._origins[name] = _Origin(turnstile, now)
        self._origins[name].last_used = now
        return self._origins[name]

    @contextmanager
    def _waiting(self, hop: Hop) -> Iterator[float]:
        arrived = self._clock.monotonic()
        try:
            yield arrived
        finally:
            hop.trail.waited_seconds += self._clock.monotonic() - arrived

    async def _sit_out_pauses(self, hop: Hop, origin: _Origin, deadline: float) -> None:
        while True:
            # Another process, or this one before a restart, may have been told to wait.
            stored = await self._database.read(_paused_until, hop.origin)
            now = self._clock.now()
            wait = (max(stored or now, origin.paused_until or now) - now).total_seconds()
            if wait <= 0 and hop.delay:
                wait = await origin.turnstile.book_start(hop.delay)
            if wait <= 0:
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
    until: datetime | None = reader.value(_PAUSED_UNTIL, origin=origin)
    return until


def _extend_pause(tx: Transaction, origin: str, until: datetime) -> None:
    tx.execute(delete(origin_pauses).where(origin_pauses.c.until < tx.now))
    if not tx.insert_if_new(origin_pauses, origin=origin, until=until):
        shorter = origin_pauses.c.until < until
        tx.execute(update(origin_pauses).filter_by(origin=origin).where(shorter).values(until=until))
