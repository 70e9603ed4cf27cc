"""What a process shares of its endpoints: connections, keys, turns, and what it has learnt of them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext
from dataclasses import replace
from functools import cached_property

import httpx

from config.clock import Clock
from config.secrets import Secrets
from config.settings import Settings
from config.settings.models import EndpointKind, EndpointSettings
from config.tls import trusting_context
from research.models.answers import failure
from research.models.choice import Candidate
from research.models.dialect import Dialect
from research.models.protocols.anthropic import AnthropicWire
from research.models.protocols.exchange import Exchange
from research.models.protocols.openai import OpenAiWire
from research.models.protocols.port import Fault, Reply, Request, Wire
from storage import providers
from storage.database import Database

_CONNECT_SECONDS = 10
_LONGEST_WORDS = 400
_WIRES: Mapping[EndpointKind, Wire] = {"openai": OpenAiWire(), "anthropic": AnthropicWire()}
_TROUBLES: Mapping[str, providers.Trouble] = {
    "auth_failed": "auth_failed",
    "payment_required": "payment_required",
    "rate_limited": "rate_limited",
    "unavailable": "unavailable",
    "timed_out": "unavailable",
}


class Endpoints:
    def __init__(self, settings: Settings, secrets: Secrets, database: Database, clock: Clock) -> None:
        self.configured: dict[str, EndpointSettings] = {}
        self.clock = clock
        self._database = database
        self._turns: dict[str, asyncio.Semaphore] = {}
        self._dialects: dict[str, Dialect] = {}
        self._opened = AsyncExitStack()
        self.adopt(settings, secrets)

    def adopt(self, settings: Settings, secrets: Secrets) -> None:
        """An endpoint that has not changed keeps its turns, which calls under way still hold."""
        before, self.configured = self.configured, settings.endpoints_in_use
        self._silence_seconds = settings.models.silence_seconds
        self._secrets = secrets
        self._turns = {
            name: self._turns[name] if before.get(name) == each else asyncio.Semaphore(each.concurrency)
            for name, each in self.configured.items()
        }

    @cached_property
    def http(self) -> httpx.AsyncClient:
        """It follows no redirect and no ambient proxy, so a key goes only to the host that it is for."""
        client = httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None),
            verify=trusting_context(),
            trust_env=False,
        )
        self._opened.push_async_callback(client.aclose)
        return client

    async def close(self) -> None:
        await self._opened.aclose()

    def key(self, endpoint: str) -> str | None:
        name = self.configured[endpoint].key_name
        return name and self._secrets.named(name)

    def turn(self, candidate: Candidate) -> AbstractAsyncContextManager[None]:
        """A run that resumes may still replay the attempts of an endpoint that is gone."""
        return self._turns.get(candidate.endpoint) or nullcontext()

    def dialect(self, candidate: Candidate) -> Dialect:
        return self._dialects.get(candidate.name) or Dialect.usual_for(candidate)

    async def call(
        self, candidate: Candidate, request: Request, on_output: Callable[[], Awaitable[None]]
    ) -> Reply | Fault:
        endpoint = self.configured.get(candidate.endpoint)
        if not endpoint or endpoint.base_url != candidate.base_url:
            # A run's snapshot can outlive the settings, and today's key is not for yesterday's host.
            return Fault("endpoint_changed")
        exchange = Exchange(
            self.http, self.clock, _WIRES[candidate.kind], request, self._silence_seconds, on_output
        )
        outcome = await exchange.make(candidate.base_url, self.key(candidate.endpoint))
        if isinstance(outcome, Fault):
            return replace(outcome, words=self.quotable(outcome.words))
        if request.dialect != Dialect.usual_for(candidate):
            self._dialects[candidate.name] = request.dialect
        return replace(outcome, model=outcome.model and self.quotable(outcome.model))

    async def observe(self, candidate: Candidate, outcome: Reply | Fault) -> None:
        """A fault of the request says nothing about the provider's health."""
        if isinstance(outcome, Reply):
            await providers.note_success(self._database, candidate.endpoint)
        elif trouble := _TROUBLES.get(outcome.code):
            why = failure(outcome.code, candidate.name).detail  # its own words may repeat the prompt
            await self._database.write(providers.observe, candidate.endpoint, trouble, why)

    def quotable(self, words: str) -> str:
        """One short line without secrets. Providers repeat a wrong key in their errors."""
        printable = "".join(letter if letter.isprintable() else " " for letter in words)
        return " ".join(self._secrets.redact(printable).split())[:_LONGEST_WORDS]
