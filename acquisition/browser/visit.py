"""One page, in a context of its own, from opening to the markup or the picture."""

import asyncio
import time
from contextlib import suppress
from importlib.resources import files
from typing import Any

from playwright.async_api import BrowserContext, Error, Page, Request, Route

from acquisition.browser.broker import Broker
from acquisition.browser.errands import Errand, Navigation
from acquisition.transport.failures import RequestFailed
from acquisition.urls import BadUrl, host_of, origin_of, parse
from config.phrases import say

WIDTH, HEIGHT, TALLEST_PICTURE = 1280, 800, 8000
LOOK_SECONDS = 0.2
QUIET_SECONDS = 0.5
PATIENT_SECONDS = 3  # for a page that is still bare, or that keeps a request open
LONGEST_SETTLING_SECONDS = 15
BARE_CHARACTERS = 250

_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text()
# With nothing but loopback in its network, Chromium would tell pages that they are offline.
_ONLINE = "Object.defineProperty(Navigator.prototype, 'onLine', {get: () => true})"


class Visit:
    _page: Page

    def __init__(self, errand: Errand, broker: Broker) -> None:
        self._errand = errand
        self._broker = broker
        self._origin = origin_of(errand.url)
        self._under_way: set[Request] = set()
        self._navigations: set[asyncio.Task[None]] = set()
        self._failure: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()

    async def run(self, context: BrowserContext) -> bytes:
        reading = asyncio.create_task(self._read(context))
        try:
            await asyncio.wait([reading, self._failure], return_when=asyncio.FIRST_COMPLETED)
            return (self._failure if self._failure.done() else reading).result()
        finally:
            unfinished: list[asyncio.Future[Any]] = [reading, self._failure, *self._navigations]
            for each in unfinished:
                each.cancel()
            await asyncio.gather(*unfinished, return_exceptions=True)

    async def _read(self, context: BrowserContext) -> bytes:
        await self._open(context)
        await self._settle()
        if self._errand.wanted == "picture":
            area: Any = {"x": 0, "y": 0, "width": WIDTH, "height": TALLEST_PICTURE}
            taken = await self._page.screenshot(full_page=True, clip=area)
        else:
            markup: str = await self._evaluate(f"({_SNAPSHOT})({self._errand.most_bytes + 1})")
            taken = markup.encode(errors="replace")
        if not self._page.url.startswith(f"{self._origin}/"):  # such as `about:blank`
            raise RequestFailed(say("browser.failed"), code="browser_failed")
        return taken

    async def _open(self, context: BrowserContext) -> None:
        context.set_default_timeout(0)  # the caller keeps the time
        await context.add_init_script(_ONLINE)
        await context.route("**/*", self._intercept)
        self._page = await context.new_page()
        self._page.on(
            "crash", lambda _: self._fail(RequestFailed(say("browser.crashed"), code="resource_limit"))
        )
        self._page.on("request", lambda request: self._under_way.add(request))
        self._page.on("requestfinished", lambda request: self._under_way.discard(request))
        self._page.on("requestfailed", lambda request: self._under_way.discard(request))
        self._session = await context.new_cdp_session(self._page)
        await self._page.goto(str(self._errand.url), wait_until="commit")

    async def _settle(self) -> None:
        """Until the text has stopped changing."""
        started = changed = time.monotonic()
        length = 0
        while (now := time.monotonic()) < started + LONGEST_SETTLING_SECONDS:
            before, length = length, await self._text_length()
            is_bare, is_busy = length < BARE_CHARACTERS, bool(self._under_way)
            if length != before or (is_bare and is_busy):
                changed = time.monotonic()
            elif now - changed >= (PATIENT_SECONDS if is_bare or is_busy else QUIET_SECONDS):
                return
            await asyncio.sleep(LOOK_SECONDS)

    async def _text_length(self) -> int:
        try:
            return int(await self._evaluate("document.body?.innerText.length ?? 0"))
        except Error:
            if self._page.is_closed():
                raise
            return 0  # it is between two documents

    async def _evaluate(self, expression: str) -> Any:
        frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        world = await self._session.send(
            "Page.createIsolatedWorld", {"frameId": frame, "worldName": "reader"}
        )
        call = {"expression": expression, "contextId": world["executionContextId"], "returnByValue": True}
        answer = await self._session.send("Runtime.evaluate", call)
        if "exceptionDetails" in answer:
            raise Error(answer["exceptionDetails"]["text"])
        return answer["result"]["value"]

    async def _intercept(self, route: Route) -> None:
        request = route.request
        unread = ("media",) if self._errand.wanted == "picture" else ("media", "image", "font")
        with suppress(Error):  # the page may have gone
            if self._failure.done() or request.resource_type in unread:
                await route.abort()
            elif request.is_navigation_request():
                navigation = asyncio.create_task(self._navigate(route))
                self._navigations.add(navigation)
                await asyncio.wait([navigation])
            else:
                await route.continue_()

    async def _navigate(self, route: Route) -> None:
        request = route.request
        with suppress(Error):
            try:
                if request.method == "GET" and request.frame.page == self._page:
                    await self._serve(route, is_main=request.frame == self._page.main_frame)
                    return
            except (RequestFailed, BadUrl) as failure:
                if request.frame == self._page.main_frame:
                    self._fail(RequestFailed(failure.phrase, code=failure.code))
            await route.abort("aborted")  # the one kind that leaves the present document in place

    async def _serve(self, route: Route, *, is_main: bool) -> None:
        url = parse(route.request.url)
        await self._broker.check(host_of(url))
        cookies = await self._page.context.cookies(str(url))
        cookie = "; ".join(f"{each.get('name')}={each.get('value')}" for each in cookies)
        served = await self._errand.serve(Navigation(url, is_main, cookie or None))
        if is_main:
            self._origin = origin_of(url)
        await route.fulfill(body=served.content, headers=dict(served.headers))

    def _fail(self, failure: RequestFailed) -> None:
        if not self._failure.done():
            self._failure.set_exception(failure)
