"""Asking the providers that can tell how much credit is left."""

from dataclasses import dataclass
from typing import Protocol

import httpx
from pydantic import BaseModel, Field

from acquisition.providers.calling import Amount, Answer, Caller, bearer, endpoint
from acquisition.readers import firecrawl
from acquisition.search.providers import tavily
from storage.providers import Unit


class BalanceSource(Protocol):
    @property
    def name(self) -> str:
        """The provider's name in the ledger."""

    @property
    def unit(self) -> Unit: ...

    async def balance(self) -> float | None:
        """None for an account without a limit. Raises `FootnotesError`."""


class _Credits(BaseModel):
    remaining: Amount = Field(alias="remainingCredits")


class _FirecrawlUsage(BaseModel):
    data: _Credits


@dataclass(frozen=True)
class FirecrawlCredit:
    url: str
    caller: Caller
    name: str = "firecrawl"
    unit: Unit = "credits"

    async def balance(self) -> float:
        url = endpoint(self.url.rstrip("/").removesuffix("/scrape"), "/v2/team/credit-usage")
        return await self.caller.call(httpx.Request("GET", url, headers=bearer(self.caller.key)), self._left)

    def _left(self, answer: Answer) -> float:
        if usage := answer.read_as(_FirecrawlUsage):
            return usage.data.remaining
        raise firecrawl.failure_in(answer)


class _Key(BaseModel):
    usage: Amount = 0
    limit: Amount | None = None


class _Account(BaseModel):
    plan_usage: Amount = 0
    plan_limit: Amount | None = None


class _TavilyUsage(BaseModel):
    key: _Key
    account: _Account = _Account()


@dataclass(frozen=True)
class TavilyCredit:
    url: str
    caller: Caller
    name: str = "tavily"
    unit: Unit = "credits"

    async def balance(self) -> float | None:
        url = endpoint(self.url.rstrip("/").removesuffix("/search"), "/usage")
        return await self.caller.call(httpx.Request("GET", url, headers=bearer(self.caller.key)), self._left)

    def _left(self, answer: Answer) -> float | None:
        """By the key's limit or the plan's, whichever comes first."""
        if not (usage := answer.read_as(_TavilyUsage)):
            raise tavily.failure_in(answer)
        limits = ((usage.key.limit, usage.key.usage), (usage.account.plan_limit, usage.account.plan_usage))
        return min((max(limit - used, 0) for limit, used in limits if limit is not None), default=None)
