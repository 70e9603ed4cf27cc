"""A page in the browser. Each document that it goes on to open is a hop, and passes every stage."""

from dataclasses import replace
from html import escape
from typing import Literal

import httpx

from acquisition.browser import Browser, Errand, Navigation, Served
from acquisition.fetching.chains import PAGE_REDIRECTS, Chains
from acquisition.fetching.hops import Hop, Reply, Trail
from acquisition.fetching.reading import check_status
from acquisition.fetching.shells import is_html
from acquisition.fetching.stages import redirected, too_many_redirects
from acquisition.transport.bodies import Body, is_pdf
from acquisition.transport.failures import RequestFailed
from config.phrases import say

MOST_FRAMES = 20
_PASSED_ON = ("content-type", "set-cookie", "content-security-policy", "x-frame-options")


class Rendering:
    def __init__(self, browser: Browser, chains: Chains, hop: Hop, shell: Reply) -> None:
        self._browser = browser
        self._chains = chains
        self._hop = replace(hop, url=shell.url, backend="browser")
        self._last = shell
        self._pages = self._frames = 0

    async def read(self) -> Reply:
        return await self._chains.record(self._render, self._hop)

    async def picture(self) -> bytes:
        return await self._visit("picture")

    async def _render(self, hop: Hop) -> Reply:
        try:
            markup = await self._visit("markup")
        except RequestFailed as failure:
            if failure.code != "unsupported_type":
                raise
            return self._last  # a script led to a file, which is read as any other
        # The shell's validators say nothing about what its scripts fetch.
        caching = self._last.headers.get("cache-control", "")
        stated = {"Content-Type": "text/html; charset=utf-8", "Cache-Control": caching}
        body = Body(markup[: hop.size.page], self._last.body.clipped or len(markup) > hop.size.page)
        return Reply(self._last.url, self._last.status, httpx.Headers(stated, "utf-8"), body, hop.backend)

    async def _visit(self, wanted: Literal["markup", "picture"]) -> bytes:
        _check_is_page(self._last)
        return await self._browser.visit(Errand(self._hop.url, wanted, self._hop.size.page, self._serve))

    async def _serve(self, navigation: Navigation) -> Served:
        hop = replace(self._hop, url=navigation.url, cookie=navigation.cookie)
        reply = await (self._page(hop) if navigation.is_main else self._frame(hop))
        headers = {
            name: "\n".join(reply.headers.get_list(name)) for name in _PASSED_ON if name in reply.headers
        }
        if reply.location:
            # Chromium would follow a real redirect without asking. This one comes back as a navigation.
            target = escape(str(redirected(hop, reply.location).url))
            onward = f'<meta http-equiv="refresh" content="0;url={target}">'
            return Served(onward.encode(), headers | {"content-type": "text/html"})
        _check_is_page(reply)
        return Served(reply.body.content, headers | {"content-type": reply.content_type or "text/html"})

    async def _page(self, hop: Hop) -> Reply:
        self._pages += 1
        if self._pages > PAGE_REDIRECTS + 1:
            raise too_many_redirects(PAGE_REDIRECTS)
        if self._pages > 1:  # the first is the shell, which we have
            self._last = await self._chains.navigation(hop)
        return self._last

    async def _frame(self, hop: Hop) -> Reply:
        self._frames += 1
        if self._frames > MOST_FRAMES:
            raise too_many_redirects(MOST_FRAMES)
        return await self._chains.navigation(self._chains.unexempted(replace(hop, trail=Trail())))


def _check_is_page(reply: Reply) -> None:
    check_status(reply)
    if not is_html(reply) or is_pdf(reply.body.content):
        raise RequestFailed(say("browser.not_a_page"), code="unsupported_type")
