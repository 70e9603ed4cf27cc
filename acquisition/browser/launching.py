"""Starts Chromium under its keeper, and takes over the sockets that are its only way out."""

import json
import os
import shlex
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import structlog
from playwright.async_api import BrowserType, Error, async_playwright

from acquisition.browser import keeper
from acquisition.browser.boundaries import AT_ONCE, LIFETIME_SECONDS, REQUIRED, Boundaries
from acquisition.browser.broker import Door
from acquisition.browser.installation import unavailable
from acquisition.browser.instance import Instance
from acquisition.transport.failures import RequestFailed
from acquisition.transport.route import Route
from config.phrases import say, sentences
from config.settings.web import AcquisitionSettings

log = structlog.get_logger()

LAUNCH_MILLISECONDS = 60_000
_FLAGS = (
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # its name in the headless shell
    "--disable-quic",
    "--disable-gpu",
    "--no-pings",
    # Each context has a window, whose unseen address bar would otherwise cost a process of its own.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI",
    "--disable-features=SpareRendererForSitePerProcess",
)
# Playwright lifts these protections for the sake of tests.
_UNWANTED = ("--disable-popup-blocking", "--disable-ipc-flooding-protection", "--enable-unsafe-swiftshader")


@dataclass(frozen=True)
class Launcher:
    program: str
    settings: AcquisitionSettings
    route: Route
    home: Path | None

    @asynccontextmanager
    async def launched(self) -> AsyncIterator[Instance]:
        async with AsyncExitStack() as stack:
            try:
                playwright = await stack.enter_async_context(async_playwright())
            except Exception as error:  # Playwright raises a bare one when its driver dies
                raise unavailable(say("browser.no_driver")) from error
            try:
                instance = await self._launch(playwright.chromium, stack, sandbox=True)
            except RequestFailed:
                if "sandbox" in self._required:
                    raise
                instance = await self._launch(playwright.chromium, stack, sandbox=False)
            yield instance

    @property
    def _required(self) -> tuple[str, ...]:
        return REQUIRED.get(self.settings.browser_isolation, ())

    async def _launch(self, kind: BrowserType, stack: AsyncExitStack, *, sandbox: bool) -> Instance:
        scratch = stack.enter_context(
            TemporaryDirectory("", "browser-", self.home, ignore_cleanup_errors=True)
        )
        # Not in the data folder, because a socket's path has to be short.
        with TemporaryDirectory() as meeting, socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"{meeting}/line")
            listener.listen()
            listener.setblocking(False)
            try:
                chromium = await kind.launch(
                    executable_path=self._write_starter(scratch, listener.getsockname()),
                    args=[*_FLAGS, f"--user-agent={self.route.agent}"],
                    ignore_default_args=_UNWANTED,
                    env={"PATH": os.defpath, "HOME": scratch, "LANG": "C.UTF-8"},
                    chromium_sandbox=sandbox,
                    timeout=LAUNCH_MILLISECONDS,
                )
            except Error as error:
                raise self._explain(error, listener, stack) from None
            # Closing the line ends Chromium, however stuck it is.
            boundaries, sockets = _hear_keeper(listener, stack, sandbox=sandbox)
        doors = [await stack.enter_async_context(Door(each, self.route)) for each in sockets]
        return Instance(chromium, boundaries, doors)

    def _write_starter(self, scratch: str, line: str) -> Path:
        plan = keeper.Plan(
            line=line,
            scratch=scratch,
            doors=AT_ONCE,
            isolate=self.settings.browser_isolation != "proxy_only",
            required=self._required,
            memory_bytes=self.settings.browser_megabytes * 2**20,
            lifetime_seconds=LIFETIME_SECONDS,
        )
        command = [sys.executable, "-I", "-S", keeper.__file__, json.dumps(asdict(plan)), self.program]
        starter = Path(scratch, "start")
        starter.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        starter.chmod(0o700)
        return starter

    def _explain(self, error: Error, listener: socket.socket, stack: AsyncExitStack) -> RequestFailed:
        log.info("browser did not start", error=error.message[-2000:])
        with suppress(OSError, ValueError):
            boundaries, _ = _hear_keeper(listener, stack, sandbox=True)
            if lacking := boundaries.lacking(self._required):
                setting = say("browser.strict", isolation=self.settings.browser_isolation)
                return unavailable(sentences(*lacking, setting))
        return unavailable(say("browser.did_not_start", path=self.program))


def _hear_keeper(
    listener: socket.socket, stack: AsyncExitStack, *, sandbox: bool
) -> tuple[Boundaries, list[socket.socket]]:
    """The keeper speaks before it starts Chromium, so there is nothing to wait for."""
    line = stack.enter_context(listener.accept()[0])
    line.setblocking(False)
    report, descriptors, _, _ = socket.recv_fds(line, 1024, AT_ONCE)
    sockets = [stack.enter_context(socket.socket(fileno=each)) for each in descriptors]
    return Boundaries(**json.loads(report), sandbox=sandbox), sockets
