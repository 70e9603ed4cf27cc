"""The browser, as the ladder sees it."""

from pathlib import Path

from acquisition.fetching.hops import Hop, Reply, Send
from acquisition.transport.failures import RequestFailed
from acquisition.transport.route import Route
from config.clock import Clock
from config.findings import Finding
from config.phrases import say
from config.settings.web import AcquisitionSettings


class Browser:
    def __init__(self, settings: AcquisitionSettings, clock: Clock, route: Route, home: Path | None) -> None:
        self._refusal = RequestFailed(say("fetch.only_a_shell"), code="browser_unavailable")

    async def render(self, hop: Hop, shell: Reply, navigate: Send) -> Reply:
        raise self._refusal

    async def screenshot(self, hop: Hop, shell: Reply, navigate: Send) -> bytes:
        raise self._refusal

    async def diagnose(self) -> list[Finding]:
        return []

    async def aclose(self) -> None:
        pass
