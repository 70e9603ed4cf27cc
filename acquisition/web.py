"""Builds the way to the web that all runs of a process share. See docs/web.md."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from acquisition.fetching import Fetcher
from acquisition.fetching.reading import Extracts
from acquisition.fetching.remote import RemoteReader
from acquisition.paid.balances import Balances
from acquisition.readers import open_readers
from acquisition.search import Searcher
from acquisition.transport.addresses import Resolver, system_resolver
from config.clock import Clock
from config.secrets import Secrets
from config.settings import Settings
from storage.database import Database


@dataclass(frozen=True)
class Web:
    fetcher: Fetcher
    searcher: Searcher
    readers: Sequence[RemoteReader]
    balances: Balances


@asynccontextmanager
async def open_web(
    settings: Settings,
    database: Database,
    clock: Clock,
    extractor: Extracts,
    *,
    secrets: Secrets = Secrets(),  # noqa: B008
    home: Path | None = None,
    resolver: Resolver = system_resolver,
) -> AsyncIterator[Web]:
    """Contacts nobody until it is used."""
    async with (
        open_readers(settings, secrets, database, clock) as readers,
        aclosing(
            Fetcher(settings.acquisition, database, clock, extractor, resolver, readers=readers, home=home)
        ) as fetcher,
        aclosing(Searcher(settings, secrets, database, clock)) as searcher,
        aclosing(Balances(settings, secrets, database, clock)) as balances,
    ):
        yield Web(fetcher, searcher, readers, balances)
