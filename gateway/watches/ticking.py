"""APScheduler only knocks. What is due is in our own rows, by the clock that the database was given."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from gateway.watches.service import Watches
from storage.database import Database, StorageFailed

TICK_SECONDS = 5


async def keep_ticking(database: Database, watches: Watches) -> None:
    """Until cancelled."""
    from apscheduler.schedulers.asyncio import AsyncIOScheduler  # only a gateway needs it

    knocked = asyncio.Event()

    async def knock() -> None:
        knocked.set()

    scheduler = AsyncIOScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
    scheduler.add_job(knock, "interval", seconds=TICK_SECONDS, next_run_time=datetime.now(UTC))
    scheduler.start()
    try:
        # The tick is made here, where a fault ends the process and is not just logged by the scheduler.
        while await knocked.wait():
            knocked.clear()
            with suppress(StorageFailed):
                if await database.read(watches.has_work):
                    await database.write(watches.tick)
    finally:
        scheduler.shutdown(wait=False)
