"""Our line to each provider: requests, their limits, and a rest for a provider that is down."""

import asyncio
import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import httpx

from acquisition.search.hits import MOST_HITS, cleaned
from acquisition.search.provider import Answer, Provider, ProviderFailed, Query, Results
from acquisition.search.providers.bing import Bing
from acquisition.search.providers.duckduckgo import DuckDuckGo
from acquisition.search.providers.searxng import Searxng
from acquisition.search.providers.wikipedia import Wikipedia
from acquisition.transport.bodies import MEGABYTE, SizeLimit, read_body
from acquisition.transport.client import Client
from acquisition.transport.failures import RequestFailed, TimeLimit
from acquisition.transport.retry_after import retry_after
from config.clock import Clock
from config.phrases import Phrase, say, sentences
from config.settings.web import ProviderName, SearchSettings

SIZE = SizeLimit(2 * MEGABYTE)
INTRODUCTION_SECONDS = 2
LOOK_AGAIN_SECONDS = 300


class ProviderResting(ProviderFailed):
    pass


@dataclass(frozen=True)
class _Rest:
    until: float
    why: Phrase


class Line:
    def __init__(self, provider: Provider, client: Client, settings: SearchSettings, clock: Clock) -> None:
        self.provider = provider
        self._client = client
        self._settings = settings
        self._clock = clock
        self._slots = asyncio.Semaphore(provider.at_once)
        self._rest: _Rest | None = None

    async def ask(self, query: Query) -> Results:
        """Raises `ProviderFailed`."""
        async with self._slots:
            if self._rest and (left := self._rest.until - self._clock.monotonic()) > 0:
                raise ProviderResting(say("search.resting", count=math.ceil(left), why=self._rest.why))
            try:
                return await self.ask_regardless(query)
            except ProviderFailed as failure:
                if failure.down:
                    seconds = max(self._settings.rest_seconds, failure.wait or 0)
                    self._rest = _Rest(self._clock.monotonic() + seconds, failure.phrase)
                raise

    async def ask_regardless(self, query: Query) -> Results:
        """Neither heeds a rest nor starts one."""
        answer, headers = await self.exchange(self.provider.request(query), self._settings.provider_seconds)
        try:
            return await asyncio.to_thread(self._read, query, answer)
        except ProviderFailed as failure:
            failure.wait = retry_after(headers, self._clock.now())
            raise

    async def exchange(self, request: httpx.Request, seconds: float) -> tuple[Answer, httpx.Headers]:
        try:
            async with self._client.send(request, TimeLimit(seconds, "search.provider_seconds")) as response:
                body = await read_body(response, SIZE)
        except RequestFailed as failure:
            where = say("search.address_is_set", name=self.provider.name)
            raise ProviderFailed(sentences(failure.phrase, where)) from failure
        if body.clipped:
            raise ProviderFailed(say("search.too_large", megabytes=SIZE.page // MEGABYTE))
        return Answer(response.status_code, body.content), response.headers

    def _read(self, query: Query, answer: Answer) -> Results:
        results = self.provider.results(query, answer)
        hits = tuple(cleaned(results.hits[:MOST_HITS]))
        if results.hits and not hits:
            raise ProviderFailed(say("search.not_understood"), down=False)
        return replace(results, hits=hits)


class Lines:
    def __init__(self, client: Client, settings: SearchSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._line_to = partial(Line, client=client, settings=settings, clock=clock)
        providers: list[Provider] = [
            DuckDuckGo(settings.duckduckgo_url),
            Bing(settings.bing_url),
            Wikipedia(settings.wikipedia_url),
        ]
        if settings.searxng_url:
            providers.append(Searxng(settings.searxng_url))
        self._lines = {provider.name: self._line_to(provider) for provider in providers}
        self._looking = asyncio.Lock()
        self._look_again_at = -math.inf

    async def to(self, name: ProviderName) -> Line | None:
        """None for a SearXNG that is neither set nor found."""
        if name not in self._lines:
            async with self._looking:
                if self._clock.monotonic() >= self._look_again_at:
                    await self._look_for_searxng()
                    self._look_again_at = self._clock.monotonic() + LOOK_AGAIN_SECONDS
        return self._lines.get(name)

    async def _look_for_searxng(self) -> None:
        for searxng in map(Searxng, self._settings.searxng_usual_urls):
            line = self._line_to(searxng)
            with suppress(ProviderFailed):
                answer, _ = await line.exchange(searxng.introduction(), INTRODUCTION_SECONDS)
                searxng.confirm(answer)
                self._lines[searxng.name] = line
                return
