"""Lets a few requests through to a site or a provider at once, and at a pace.

On SQLite that is counted in memory. On PostgreSQL it is counted for all processes together.
"""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from config.clock import Clock
from config.ids import new_id
from storage import turns
from storage.database import Database, StorageFailed

# Shorter than a request waits for its turn, so that those behind a dead process are still served.
LEASE_SECONDS = 20.0
LOOK_SECONDS = 1.0  # nobody announces that a ticket has run out
_RENEWED_AFTER = 0.15
_GIVEN_UP_AFTER = 0.9  # of the lease: the request is cut off before its turn can go to another


class NoTurn(Exception):
    """The turn did not come in time."""


class TurnLost(Exception):
    """The process was frozen or cut off from the database, and others no longer count its turn."""


class Turnstile:
    def __init__(self, at_once: int, clock: Clock) -> None:
        self._clock = clock
        self._slots = asyncio.Semaphore(at_once)
        self._next_start = -math.inf  # monotonic, so that a clock which is set back holds nothing up

    @staticmethod
    def to(line: str, at_once: int, database: Database, clock: Clock) -> "Turnstile":
        return _Shared(line, at_once, database, clock) if database.is_shared else Turnstile(at_once, clock)

    @asynccontextmanager
    async def turn(self, patience: float | None = None) -> AsyncIterator[None]:
        """Raises `NoTurn` after `patience` seconds, and `TurnLost` at any time."""
        async with _within(patience, NoTurn):
            await self._slots.acquire()
        try:
            yield
        finally:
            self._slots.release()

    async def book_start(self, gap: float) -> float:
        """0, and nobody else starts for `gap` seconds; or else the seconds after which to ask again."""
        now = self._clock.monotonic()
        if now < self._next_start:
            return self._next_start - now
        self._next_start = now + gap
        return 0


class _Shared(Turnstile):
    """Only those at the front of this process's line take a ticket, so that a long line costs no more."""

    def __init__(self, line: str, at_once: int, database: Database, clock: Clock) -> None:
        super().__init__(at_once, clock)
        self._line = line
        self._at_once = at_once
        self._database = database

    @asynccontextmanager
    async def turn(self, patience: float | None = None) -> AsyncIterator[None]:
        now = asyncio.get_running_loop().time
        arrived, ticket = now(), new_id("turn")
        async with super().turn(patience), self._leased(ticket):
            async with _within(patience and patience - (now() - arrived), NoTurn):
                await self._wait_in_line(ticket)
            yield

    async def book_start(self, gap: float) -> float:
        return await self._database.apart(turns.book_start, self._line, timedelta(seconds=gap))

    async def _wait_in_line(self, ticket: str) -> None:
        with self._database.wakeups.listen(turns.topic_of(self._line)) as departures:
            while (ahead := await self._database.read(turns.place, self._line, ticket)) is not None:
                if ahead < self._at_once:
                    return
                await departures.wait(at_most=LOOK_SECONDS)
        raise TurnLost

    @asynccontextmanager
    async def _leased(self, ticket: str) -> AsyncIterator[None]:
        joining = asyncio.create_task(self._database.apart(turns.join, self._line, ticket, _lease()))
        try:
            async with _within(LEASE_SECONDS * _GIVEN_UP_AFTER, TurnLost) as lease:
                await asyncio.shield(joining)  # renewed before it is stored, it would pass for lost
                renewing = asyncio.create_task(self._keep_renewing(ticket, lease))
                try:
                    yield
                finally:
                    renewing.cancel()
        finally:
            with suppress(StorageFailed):  # then the ticket runs out by itself
                await joining
                await self._database.apart(turns.leave, self._line, ticket)

    async def _keep_renewing(self, ticket: str, lease: asyncio.Timeout) -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS * _RENEWED_AFTER)
            asked_at = asyncio.get_running_loop().time()
            with suppress(StorageFailed):
                is_held = await self._database.apart(turns.renew, ticket, _lease())
                if not lease.expired():
                    lease.reschedule(asked_at + (LEASE_SECONDS * _GIVEN_UP_AFTER if is_held else 0))


def _lease() -> timedelta:
    return timedelta(seconds=LEASE_SECONDS)


@asynccontextmanager
async def _within(seconds: float | None, error: type[Exception]) -> AsyncIterator[asyncio.Timeout]:
    try:
        async with asyncio.timeout(seconds) as limit:
            yield limit
    except TimeoutError:
        if limit.expired():
            raise error from None
        raise
