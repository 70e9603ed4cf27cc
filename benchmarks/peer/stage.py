"""The fakes that both tools talk to, and their one log."""

import asyncio
import json
import time
import zlib
from bisect import bisect_right
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import cache

from aiohttp import web

from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import job_of
from tests.fakes.searxng import Searxng, ranked, result
from tests.fakes.site import Site
from tests.support.shared_data import sqlite_doc

MODEL_SECONDS = 0.2
PAGE_SECONDS = 0.1
HOSTS = tuple(f"127.0.0.{number}" for number in range(1, 9))

_ranked = cache(ranked)  # the fakes share the machine, so they should do little


@dataclass
class Call:
    kind: str
    """`search`, `robots`, `page`, or a model's job."""
    start: float
    end: float = 0
    size: int = 0
    """A page's bytes, or a prompt's characters."""


class Log(list[Call]):
    @contextmanager
    def timed(self, kind: str) -> Iterator[Call]:
        self.append(call := Call(kind, time.monotonic()))
        try:
            yield call
        finally:
            call.end = time.monotonic()


def critical_path(calls: Iterable[Call]) -> float:
    """The seconds of the longest chain of calls in which each began after the one before had ended."""
    ends, longest = [], [0.0]
    for call in sorted(calls, key=lambda call: call.end):
        before = longest[bisect_right(ends, call.start)]
        ends.append(call.end)
        longest.append(max(longest[-1], before + call.end - call.start))
    return longest[-1]


class _LoggedSite(Site):
    def __init__(self, log: Log, **options) -> None:
        super().__init__(sqlite_doc(), **options)
        self._log = log

    async def _handle(self, request: web.Request) -> web.Response:
        with self._log.timed("robots" if request.path == "/robots.txt" else "page") as call:
            response = await super()._handle(request)
            call.size = len(response.body)
            return response


class _LoggedSearxng(Searxng):
    log: Log

    async def _search(self, request: web.Request) -> web.Response:
        with self.log.timed("search"):
            return await super()._search(request)


class _LoggedModel(FakeOpenAI):
    log: Log

    async def handle(self, request: web.Request) -> web.StreamResponse:
        with self.log.timed("model") as call:
            asked = self.parse(await request.json(), {})
            schema = json.dumps(asked.schema, separators=(",", ":")) if asked.schema else ""
            call.kind, call.size = job_of(asked), len(asked.system + asked.user + schema)
            return await super().handle(request)


class Stage:
    def __init__(self, *, delays: bool = True) -> None:
        self.log = Log()
        self.searxng = _LoggedSearxng()
        self.model = _LoggedModel(delay=MODEL_SECONDS * delays)
        self.searxng.log = self.model.log = self.log
        self._page_seconds = PAGE_SECONDS * delays

    @asynccontextmanager
    async def open(self) -> AsyncIterator["Stage"]:
        await asyncio.to_thread(_ranked, sqlite_doc(), "index")
        async with self.searxng, self.model:
            yield self

    @asynccontextmanager
    async def new_web(self) -> AsyncIterator[None]:
        """Each page at one of the hosts, on new ports, so that no cache or connection of a tool helps it."""
        async with AsyncExitStack() as stack:
            sites = [_LoggedSite(self.log, host=host, delay=self._page_seconds) for host in HOSTS]
            for site in sites:
                await stack.enter_async_context(site)
            self.searxng.results = lambda query: [
                result(sites[zlib.crc32(path.encode()) % len(sites)].url(path), title, snippet)
                for path, title, snippet in _ranked(sqlite_doc(), query)
            ]
            for log in (self.log, self.model.requests, self.searxng.requests):
                log.clear()
            yield
