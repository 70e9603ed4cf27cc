"""The stage that holds each hop to its origin's robots.txt."""

import asyncio
from dataclasses import dataclass, replace

from acquisition.fetching.hops import Hop, Reply, Send
from acquisition.fetching.robots.files import RobotsFile, RobotsFiles
from acquisition.fetching.robots.rules import Rules
from acquisition.transport.client import BOT_NAME
from acquisition.transport.failures import RequestFailed
from config.clock import Clock
from config.phrases import say

ORIGINS_IN_MEMORY = 128


@dataclass(frozen=True)
class _Known:
    file: RobotsFile
    rules: Rules


class ObeyRobots:
    def __init__(self, files: RobotsFiles, clock: Clock) -> None:
        self._files = files
        self._clock = clock
        self._known: dict[str, _Known] = {}
        self._loading: dict[str, asyncio.Task[_Known]] = {}

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        if not hop.obeys_robots:
            return await send(hop)
        known = await self._known_of(hop)
        if known.file.refusal:
            raise RequestFailed(known.file.refusal, code=known.file.refusal_code)
        if not known.rules.allow(str(hop.url)):
            why = say("fetch.robots_disallowed", host=hop.host, bot=BOT_NAME)
            raise RequestFailed(why, code="robots_disallowed")
        return await send(replace(hop, delay=max(hop.delay, known.rules.delay)))

    async def sitemaps_of(self, hop: Hop) -> tuple[str, ...]:
        return (await self._known_of(hop)).rules.sitemaps

    async def aclose(self) -> None:
        for task in self._loading.values():
            task.cancel()
        await asyncio.gather(*self._loading.values(), return_exceptions=True)

    async def _known_of(self, hop: Hop) -> _Known:
        if (known := self._known.get(hop.origin)) and known.file.expires_at > self._clock.now():
            return known
        if hop.origin not in self._loading:
            self._loading[hop.origin] = asyncio.create_task(self._load(hop))
        # All who want this file share one request, which outlives any of them being cancelled.
        return await asyncio.shield(self._loading[hop.origin])

    async def _load(self, hop: Hop) -> _Known:
        try:
            file = await self._files.of(hop)
            known = _Known(file, await asyncio.to_thread(Rules, file.content, BOT_NAME))
        finally:
            del self._loading[hop.origin]
        self._known.pop(hop.origin, None)
        if len(self._known) >= ORIGINS_IN_MEMORY:
            del self._known[next(iter(self._known))]
        self._known[hop.origin] = known
        return known
