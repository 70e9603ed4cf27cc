"""One run of Chromium, and the contexts that pages get in it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from playwright.async_api import Browser, BrowserContext

from acquisition.browser.boundaries import AT_ONCE, Boundaries
from acquisition.browser.broker import Door
from acquisition.browser.errands import Errand
from acquisition.browser.visit import HEIGHT, WIDTH, Visit
from acquisition.transport.failures import RequestFailed
from config.phrases import say

CONTEXT_SECONDS = 15  # to open or close one, which no page can delay

log = structlog.get_logger()


class Instance:
    def __init__(self, chromium: Browser, boundaries: Boundaries, doors: list[Door]) -> None:
        self.chromium = chromium
        self.boundaries = boundaries
        self._free_doors = doors
        self._is_stuck = False
        self._is_empty = asyncio.Event()
        self._is_empty.set()

    @property
    def is_sound(self) -> bool:
        return self.chromium.is_connected() and not self._is_stuck

    async def visit(self, errand: Errand, seconds: float) -> bytes:
        door = self._free_doors.pop()
        self._is_empty.clear()
        try:
            async with (
                door.opened_for(errand.url) as broker,
                self._new_context(door) as context,
                asyncio.timeout(seconds),
            ):
                return await Visit(errand, broker).run(context)
        except TimeoutError:
            raise RequestFailed(say("browser.timeout", seconds=seconds), code="timeout") from None
        except RequestFailed:
            raise
        except Exception as error:  # noqa: BLE001 - when its driver has died, Playwright raises a bare one
            log.warning("browser failed", call=str(error).partition(":")[0])  # the rest may hold a URL
            raise RequestFailed(say("browser.failed"), code="browser_failed") from None
        finally:
            self._free_doors.append(door)
            if len(self._free_doors) == AT_ONCE:
                self._is_empty.set()

    async def emptied(self) -> None:
        await self._is_empty.wait()

    @asynccontextmanager
    async def _new_context(self, door: Door) -> AsyncIterator[BrowserContext]:
        async with self._promptly():
            context = await self.chromium.new_context(
                proxy={"server": door.url, "bypass": "<-loopback>"},
                service_workers="block",
                accept_downloads=False,
                viewport={"width": WIDTH, "height": HEIGHT},
            )
        try:
            yield context
        finally:
            async with self._promptly():
                await context.close()

    @asynccontextmanager
    async def _promptly(self) -> AsyncIterator[None]:
        """A context that may have been left open must not share its door with the next page."""
        try:
            async with asyncio.timeout(CONTEXT_SECONDS):
                yield
        except BaseException:
            self._is_stuck = True
            raise
