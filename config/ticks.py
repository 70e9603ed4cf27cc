"""APScheduler only knocks. The work is done by whoever listens, where a fault is not merely logged."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import UTC

_PATIENCE = 1.25


@asynccontextmanager
async def ticks(seconds: float) -> AsyncIterator[Callable[[], Awaitable[None]]]:
    """Gives a function that waits for the next tick."""
    from apscheduler.schedulers.asyncio import AsyncIOScheduler  # slow to import

    knocked = asyncio.Event()

    async def knock() -> None:
        knocked.set()

    async def next_tick() -> None:
        # The scheduler goes by the wall clock, and is silent for an hour when that is set back an hour.
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds * _PATIENCE):
                await knocked.wait()
        knocked.clear()

    scheduler = AsyncIOScheduler(timezone=UTC)
    scheduler.add_job(knock, "interval", seconds=seconds, coalesce=True, misfire_grace_time=None)
    scheduler.start()
    try:
        yield next_tick
    finally:
        scheduler.shutdown(wait=False)
