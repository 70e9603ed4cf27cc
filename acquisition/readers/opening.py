"""Builds the readers that the policy lists."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial

from acquisition.fetching.remote import RemoteReader
from acquisition.mcp.tool import McpTool
from acquisition.paid.allowance import Allowance
from acquisition.providers.calling import Caller
from acquisition.providers.failures import key_missing
from acquisition.providers.standing import Standing
from acquisition.readers import firecrawl
from acquisition.readers.jina import Jina
from acquisition.readers.mcp import McpReader
from acquisition.readers.reader import HostedReader, UnusableReader
from acquisition.readers.service import Service
from acquisition.transport.client import Client, user_agent
from acquisition.transport.failures import TimeLimit
from config.clock import Clock
from config.findings import Finding
from config.phrases import Phrase, say
from config.secrets import Secrets
from config.settings import Settings
from config.settings.web import AcquisitionSettings
from config.sizes import MEGABYTE
from storage.database import Database

REST_SECONDS = 60


def permitted_readers(policy: AcquisitionSettings) -> tuple[str, ...]:
    return tuple(dict.fromkeys(policy.readers)) if policy.mode == "local_first_with_remote_fallback" else ()


@asynccontextmanager
async def open_readers(
    settings: Settings, secrets: Secrets, database: Database, clock: Clock
) -> AsyncIterator[tuple[RemoteReader, ...]]:
    """In the order in which they are tried. Nothing is contacted or started until one is asked."""
    policy = settings.acquisition
    time = TimeLimit(policy.request_seconds, "acquisition.request_seconds")
    most_bytes = int(2 * policy.page_megabytes * MEGABYTE)  # JSON's escapes make a page longer
    allowance = Allowance(settings.providers, database)
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(aclosing(Client(user_agent(policy.contact), once=True)))
        caller = partial(Caller, client, clock, time, most_bytes=most_bytes)

        def service_named(name: str) -> Service | Phrase:
            if name == "jina":
                return Jina(settings.providers.jina_url, caller("providers.jina_url", secrets.jina_api_key))
            if name == "firecrawl":
                if not (key := secrets.firecrawl_api_key):
                    return key_missing(name, firecrawl.VARIABLE)
                url = settings.providers.firecrawl_url
                return firecrawl.Firecrawl(url, caller("providers.firecrawl_url", key))
            if isinstance(tool := McpTool.named(name, settings, secrets), Phrase):
                return tool
            stack.push_async_callback(tool.aclose)
            return McpReader(tool, time, most_bytes)

        def reader_named(name: str) -> RemoteReader:
            if isinstance(service := service_named(name), Phrase):
                return UnusableReader(name, service)
            return HostedReader(service, Standing(name, database, clock, REST_SECONDS), allowance, policy)

        yield tuple(map(reader_named, permitted_readers(policy)))


def diagnose_readers(readers: Sequence[RemoteReader]) -> list[Finding]:
    """No page is read, since that would cost money. A live check of the balances proves a key."""
    return [
        Finding(reader.name, "failed", reader.why)
        if isinstance(reader, UnusableReader)
        else Finding(reader.name, "ok", say("providers.reader_ready"))
        for reader in readers
    ]
