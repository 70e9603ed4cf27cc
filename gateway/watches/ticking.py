"""Looks for due watches every few seconds. What is due is in our own rows, by the database's clock."""

from contextlib import suppress

from config.ticks import ticks
from gateway.watches.service import Watches
from storage.database import Database, StorageFailed

TICK_SECONDS = 5


async def keep_ticking(database: Database, watches: Watches) -> None:
    async with ticks(TICK_SECONDS) as next_tick:
        while True:
            with suppress(StorageFailed):
                if await database.read(watches.has_work):
                    await database.write(watches.tick)
            await next_tick()
