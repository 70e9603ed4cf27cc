"""The browser as the ladder sees it: started on demand, shared by a few pages, and closed when idle."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import structlog

from acquisition.browser.boundaries import AT_ONCE, IDLE_SECONDS, LIFETIME_SECONDS, MOST_WAITING, REQUIRED
from acquisition.browser.errands import Errand
from acquisition.browser.installation import find_chromium, unavailable
from acquisition.transport.failures import RequestFailed, root_cause
from acquisition.transport.route import Route
from config.clock import Clock
from config.findings import Finding
from config.phrases import say
from config.settings.web import AcquisitionSettings

if TYPE_CHECKING:
    from acquisition.browser.instance import Instance

T = TypeVar("T")

log = structlog.get_logger()


class Browser:
    def __init__(self, settings: AcquisitionSettings, clock: Clock, route: Route, home: Path | None) -> None:
        self._settings = settings
        self._clock = clock
        self._route = route
        self._home = home
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._changing = asyncio.Lock()
        self._present = 0
        self._stack = AsyncExitStack()
        self._instance: Instance | RequestFailed | None = None
        self._retires_at = 0.0
        self._chores: set[asyncio.Task[Any]] = set()
        self._idle_timer: asyncio.Task[None] | None = None

    async def visit(self, errand: Errand) -> bytes:
        async with self._turn() as instance:
            return await instance.visit(errand, self._settings.request_seconds)

    async def diagnose(self) -> list[Finding]:
        try:
            async with self._turn() as instance:
                started = Finding("browser", "ok", say("browser.starts", version=instance.chromium.version))
                return [started, *instance.boundaries.findings]
        except RequestFailed as failure:
            if not self._settings.browser:
                return [Finding("browser", "ok", failure.phrase)]
            is_required = self._settings.browser_path or self._settings.browser_isolation in REQUIRED
            return [Finding("browser", "failed" if is_required else "warning", failure.phrase)]

    async def aclose(self) -> None:
        self._stop_idle_timer()
        await self._to_its_end(self._close())  # the lock lets earlier chores finish first

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator["Instance"]:
        program = find_chromium(self._settings)
        if self._present >= AT_ONCE + MOST_WAITING:
            raise RequestFailed(say("browser.busy"), code="browser_busy")
        self._present += 1
        self._stop_idle_timer()
        try:
            async with self._slots:
                instance = await self._to_its_end(self._sound_instance(program))
                if isinstance(instance, RequestFailed):
                    raise unavailable(instance.phrase)
                yield instance
        finally:
            self._present -= 1
            if not self._present:
                self._idle_timer = asyncio.create_task(self._close_when_idle())

    def _to_its_end(self, work: Coroutine[None, None, T]) -> asyncio.Future[T]:
        """Starting and closing go on when their caller is cancelled, or a process would be left behind."""
        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)
        return asyncio.shield(chore)

    async def _sound_instance(self, program: str) -> "Instance | RequestFailed":
        """A failure to start is remembered for a while, so that it does not delay every page."""
        async with self._changing:
            present = self._instance
            is_sound = isinstance(present, RequestFailed) or (present is not None and present.is_sound)
            if present is not None and is_sound and self._clock.monotonic() < self._retires_at:
                return present
            if present is not None and not isinstance(present, RequestFailed):
                await present.emptied()
            await self._stack.aclose()
            try:
                self._instance = await self._start(program)
                lasts = LIFETIME_SECONDS - 2 * self._settings.request_seconds  # its last page has time to end
            except RequestFailed as failure:
                self._instance, lasts = failure, IDLE_SECONDS
            self._retires_at = self._clock.monotonic() + lasts
            return self._instance

    async def _start(self, program: str) -> "Instance":
        await asyncio.to_thread(import_module, "playwright.async_api")  # it is slow, and is optional
        from acquisition.browser.launching import Launcher

        launcher = Launcher(program, self._settings, self._route, self._home)
        try:
            instance = await self._stack.enter_async_context(launcher.launched())
        except OSError as error:
            raise unavailable(say("browser.no_room", why=root_cause(error))) from error
        log.info("browser started", **vars(instance.boundaries))
        return instance

    async def _close_when_idle(self) -> None:
        await self._clock.sleep(IDLE_SECONDS)
        await self._to_its_end(self._close())

    async def _close(self) -> None:
        async with self._changing:
            self._instance = None
            await self._stack.aclose()

    def _stop_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
