"""Looks for due watches every few seconds. What is due is in our own rows, by the database's clock."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

from adapters.port import Adapter, CanTellAudience
from config.addresses import Address
from config.ticks import ticks
from gateway.chat.turn import Services
from storage.database import Database, StorageFailed

TICK_SECONDS = 5
PATIENCE_SECONDS = 5


async def keep_ticking(database: Database, services: Services) -> None:
    async with ticks(TICK_SECONDS) as next_tick:
        while True:
            with suppress(StorageFailed):
                await tick(database, services)
            await next_tick()


async def tick(database: Database, services: Services) -> None:
    """A chat can turn private at any time, so its platform is asked before each check."""
    if not await database.read(services.watches.has_work):
        return
    chats = await database.read(services.watches.open_chats_due)
    answers = await asyncio.gather(*(_is_public(services.adapters, chat) for chat in chats))
    await database.write(services.watches.tick, dict(zip(chats, answers, strict=True)))


async def _is_public(adapters: Mapping[str, Adapter], chat: Address) -> bool:
    adapter = adapters.get(chat.platform)
    if not isinstance(adapter, CanTellAudience):
        return adapter is not None  # the terminal is the operator's own
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            return await adapter.is_public(chat)
    return False
