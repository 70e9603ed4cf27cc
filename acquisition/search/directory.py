"""From a provider's name to our line to it, which is made when it is first wanted."""

import asyncio
import math
from contextlib import AsyncExitStack, suppress
from dataclasses import replace

from acquisition.mcp.tool import McpTool
from acquisition.paid.allowance import Allowance
from acquisition.providers.calling import Caller
from acquisition.providers.failures import ProviderFailed, key_missing
from acquisition.providers.standing import Standing
from acquisition.search.lines import Line
from acquisition.search.provider import HttpProvider, Provider
from acquisition.search.providers import brave, tavily
from acquisition.search.providers.arxiv import Arxiv
from acquisition.search.providers.bing import Bing
from acquisition.search.providers.duckduckgo import DuckDuckGo
from acquisition.search.providers.mcp import McpSearch
from acquisition.search.providers.searxng import Searxng
from acquisition.search.providers.wikipedia import Wikipedia
from acquisition.transport.client import Client, user_agent
from acquisition.transport.failures import TimeLimit
from acquisition.turnstiles import Turnstile
from config.clock import Clock
from config.phrases import Phrase
from config.secrets import Secrets
from config.settings import Settings
from storage.database import Database

INTRODUCTION_SECONDS = 2
LOOK_AGAIN_SECONDS = 300


class Directory:
    def __init__(self, settings: Settings, secrets: Secrets, database: Database, clock: Clock) -> None:
        self._settings = settings
        self._secrets = secrets
        self._database = database
        self._clock = clock
        self._time = TimeLimit(settings.search.provider_seconds, "search.provider_seconds")
        self._allowance = Allowance(settings.providers, database)
        self._client = Client(user_agent(settings.acquisition.contact))
        self._paying_client = Client(user_agent(settings.acquisition.contact), once=True)
        self._to_close = AsyncExitStack()
        self._to_close.push_async_callback(self._client.aclose)
        self._to_close.push_async_callback(self._paying_client.aclose)
        self._lines: dict[str, Line] = {}
        self._looking = asyncio.Lock()
        self._look_again_at = -math.inf

    async def line_to(self, name: str) -> Line | Phrase | None:
        """A phrase says why the provider cannot be used. None is a SearXNG that is neither set nor found."""
        if name not in self._lines:
            provider = await self._searxng() if name == "searxng" else self._provider(name)
            if isinstance(provider, Phrase):
                return provider
            if provider:
                standing = Standing(name, self._database, self._clock, self._settings.search.rest_seconds)
                turnstile = Turnstile.to(name, provider.at_once, self._database, self._clock)
                self._lines[name] = Line(provider, standing, turnstile, self._allowance, self._clock)
        return self._lines.get(name)

    def adopt(self, settings: Settings, secrets: Secrets) -> None:
        """A line is made anew when its address or its key has changed."""
        changed = {
            "searxng": settings.search.searxng_url != self._settings.search.searxng_url,
            "brave": secrets.brave_api_key != self._secrets.brave_api_key,
            "tavily": secrets.tavily_api_key != self._secrets.tavily_api_key,
        }
        self._lines = {name: line for name, line in self._lines.items() if not changed.get(name)}
        self._settings, self._secrets = settings, secrets

    async def aclose(self) -> None:
        await self._to_close.aclose()

    def _provider(self, name: str) -> Provider | Phrase:
        search = self._settings.search
        keyless: dict[str, tuple[type[HttpProvider], str]] = {
            "duckduckgo": (DuckDuckGo, search.duckduckgo_url),
            "bing": (Bing, search.bing_url),
            "wikipedia": (Wikipedia, search.wikipedia_url),
            "arxiv": (Arxiv, search.arxiv_url),
        }
        if name in keyless:
            kind, url = keyless[name]
            return kind(url, self._caller(name))
        if name == "brave":
            if key := self._secrets.brave_api_key:
                return brave.Brave(search.brave_url, self._caller(name, key), search.brave_per_second)
            return key_missing(name, brave.VARIABLE)
        if name == "tavily":
            if key := self._secrets.tavily_api_key:
                return tavily.Tavily(search.tavily_url, self._caller(name, key))
            return key_missing(name, tavily.VARIABLE)
        if isinstance(tool := McpTool.named(name, self._settings, self._secrets), Phrase):
            return tool
        self._to_close.push_async_callback(tool.aclose)
        return McpSearch(tool, self._time)

    def _caller(self, name: str, key: str | None = None) -> Caller:
        client = self._paying_client if key else self._client
        return Caller(client, self._clock, self._time, f"search.{name}_url", key)

    async def _searxng(self) -> Searxng | None:
        if url := self._settings.search.searxng_url:
            return Searxng(url, self._caller("searxng"))
        async with self._looking:
            if self._clock.monotonic() < self._look_again_at:
                return None
            found = await self._look_for_searxng()
            self._look_again_at = self._clock.monotonic() + LOOK_AGAIN_SECONDS
            return found

    async def _look_for_searxng(self) -> Searxng | None:
        caller = self._caller("searxng")
        hasty = replace(caller, time=replace(self._time, seconds=INTRODUCTION_SECONDS))
        for url in self._settings.search.searxng_usual_urls:
            searxng = Searxng(url, caller)
            with suppress(ProviderFailed):
                await hasty.call(searxng.introduction(), searxng.confirm)
                return searxng
        return None
