"""Keeps the balances of the named providers in the database, where the monitor reads them."""

import asyncio
from datetime import datetime, timedelta
from functools import partial

import structlog
from sqlalchemy import select

from acquisition.paid.credit import BalanceSource, FirecrawlCredit, TavilyCredit
from acquisition.providers.calling import Caller
from acquisition.readers.opening import permitted_readers
from acquisition.transport.client import Client, user_agent
from acquisition.transport.failures import TimeLimit
from config.clock import Clock
from config.errors import FootnotesError
from config.findings import Finding
from config.phrases import say, sentences
from config.secrets import Secrets
from config.settings import Settings
from config.settings.providers import MCP_PREFIX
from storage import providers
from storage.database import Database
from storage.spending.ledger import calls
from storage.transactions import Reader, Transaction

log = structlog.get_logger()

USUAL_GAP = timedelta(minutes=15)
SHORTEST_GAP = timedelta(minutes=1)
_WITHOUT_A_BALANCE = ("brave", "jina")


class Balances:
    def __init__(self, settings: Settings, secrets: Secrets, database: Database, clock: Clock) -> None:
        self._database = database
        self._monitor = settings.monitor
        self._client = Client(user_agent(settings.acquisition.contact))
        self._sources: dict[str, BalanceSource] = {}
        named = dict.fromkeys((*settings.search.providers, *permitted_readers(settings.acquisition)))
        paid_servers = [MCP_PREFIX + name for name, server in settings.mcp.items() if server.paid]
        self._cannot_warn = [name for name in named if name in (*_WITHOUT_A_BALANCE, *paid_servers)]
        time = TimeLimit(settings.search.provider_seconds, "search.provider_seconds")
        caller = partial(Caller, self._client, clock, time)
        if "tavily" in named and (key := secrets.tavily_api_key):
            self.add(TavilyCredit(settings.search.tavily_url, caller("search.tavily_url", key)))
        if "firecrawl" in named and (key := secrets.firecrawl_api_key):
            url = settings.providers.firecrawl_url
            self.add(FirecrawlCredit(url, caller("providers.firecrawl_url", key)))

    def add(self, source: BalanceSource) -> None:
        self._sources[source.name] = source

    async def refresh_due(self) -> None:
        """Those last asked 15 minutes ago, and those used since they were asked a minute or more ago."""
        if not self._sources:
            return
        if due := await self._database.read(_due, list(self._sources)):
            due = await self._database.write(_claim_due, due)
            await asyncio.gather(*(self._refresh(self._sources[name]) for name in due))

    async def refresh_now(self) -> list[Finding]:
        for name in self._sources:
            await self._database.write(providers.note_balance_asked, name)
        return await asyncio.gather(*map(self._refresh, self._sources.values()))

    async def diagnose(self, live: bool) -> list[Finding]:
        """Only `live` asks anybody."""
        watched = [Finding(name, "ok", say("providers.balance_watched")) for name in self._sources]
        unwatched = [Finding(name, "warning", say("providers.cannot_warn")) for name in self._cannot_warn]
        return (await self.refresh_now() if live else watched) + unwatched

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _refresh(self, source: BalanceSource) -> Finding:
        """Without an answer the stored balance stays, and grows stale."""
        try:
            balance = await source.balance()
        except FootnotesError as error:
            log.warning("balance not refreshed", provider=source.name, why=error.phrase.render())
            return Finding(source.name, "failed", sentences(say("providers.balance_unknown"), error.phrase))
        if balance is None:
            return Finding(source.name, "warning", say("providers.no_limit"))
        await self._database.write(providers.record_balance, source.name, balance, source.unit)
        left = say(f"providers.balance_{source.unit}", amount=balance)
        if balance <= self._monitor.threshold_of(source.name, source.unit):
            return Finding(source.name, "warning", sentences(left, say("providers.balance_low")))
        return Finding(source.name, "ok", left)


def _claim_due(tx: Transaction, names: list[str]) -> list[str]:
    """The asking is recorded first, so that neither a failure nor a restart makes it more frequent."""
    due = _due(tx, names)
    for name in due:
        providers.note_balance_asked(tx, name)
    return due


def _due(reader: Reader, names: list[str]) -> list[str]:
    asked = {state.name: state.balance_asked_at for state in providers.all_known(reader)}
    return [name for name in names if _is_due(reader, name, asked.get(name))]


def _is_due(reader: Reader, name: str, asked_at: datetime | None) -> bool:
    if asked_at is None or reader.now - asked_at >= USUAL_GAP:
        return True
    if reader.now - asked_at < SHORTEST_GAP:
        return False
    recent = calls.c.started_at > asked_at - USUAL_GAP  # the index is on the start
    use = select(calls.c.serial).where(recent, calls.c.provider == name, calls.c.finished_at > asked_at)
    return reader.value(use.limit(1)) is not None
