"""A gateway whose clock skips to each turn of its watches."""

import re
from dataclasses import dataclass

from gateway.watches import store, ticking
from storage.runs import queries
from tests.support.waiting import eventually

QUICKLY = {"FOOTNOTES_CRAWL__DELAY_MS": "0", "FOOTNOTES_ACQUISITION__BROWSER": "false"}


@dataclass
class Bot:
    gateway: object
    clock: object

    async def read(self, *call):
        return await self.gateway.app.database.read(*call)

    async def watches(self):
        return await self.read(store.matching)

    async def tick(self, **skipped):
        self.clock.advance(**skipped)
        await ticking.tick(self.gateway.app.database, self.gateway.app.services)

    async def settled(self):
        async def is_idle():
            return not await self.read(queries.count_active)

        await eventually(is_idle)
        for platform in self.gateway.app.services.adapters:
            await self.gateway.outbox.settled(platform)

    async def posts_after(self, chat, place=None, **skipped):
        """What a chat is sent by the checks that fall due in this time."""
        await self.settled()
        before = len(chat.messages(place or chat.public))
        await self.tick(**skipped)
        await self.settled()
        return chat.messages(place or chat.public)[before:]


def opener(start, clock):
    async def open_bot(*chats, **options):
        return Bot(await start(*chats, **QUICKLY | options), clock)

    return open_bot


def watch_id(seen):
    return re.search(r"w_\w{6}", seen.text)[0]


def text_of(messages):
    return "\n".join(message.text for message in messages)
