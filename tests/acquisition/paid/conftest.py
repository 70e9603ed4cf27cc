from contextlib import AsyncExitStack, aclosing
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from acquisition.paid.balances import Balances
from acquisition.readers import open_readers
from acquisition.search import Searcher
from config.secrets import Secrets
from config.settings import Settings
from storage import providers
from storage.spending.ledger import calls
from tests.fakes.arxiv import Arxiv, paper
from tests.fakes.paid import KEY, Brave, Firecrawl, Jina, Tavily
from tests.fakes.search_engines import DuckDuckGo
from tests.fakes.searxng import result

ALL_KEYS = Secrets(brave_api_key=KEY, tavily_api_key=KEY, firecrawl_api_key=KEY, jina_api_key=KEY)


@pytest.fixture
async def fakes():
    hits = [result("https://sea.example/neap", "Neap tide", "A weak tide")]
    kinds = [Brave(hits), Tavily(hits), DuckDuckGo(hits), Arxiv([paper("Neap tides")]), Firecrawl(), Jina()]
    async with AsyncExitStack() as stack:
        named = {type(fake).__name__.lower(): await stack.enter_async_context(fake) for fake in kinds}
        yield SimpleNamespace(**named)


@pytest.fixture
async def start(fakes, db, clock):
    """A process's searcher, readers and balances. `engines` is `search.providers`."""
    async with AsyncExitStack() as stack:

        async def start(engines="duckduckgo", readers=(), *, secrets=ALL_KEYS, database=db, **sections):
            urls = {f"{name}_url": fake.url() for name, fake in vars(fakes).items()}
            usual = {
                "providers": {key: urls.pop(key) for key in ("firecrawl_url", "jina_url")},
                "search": urls | {"providers": engines, "brave_per_second": 100},
                "acquisition": {"readers": readers, "mode": "local_first_with_remote_fallback"},
                "mcp": {},
            }
            settings = Settings(**{name: usual[name] | sections.get(name, {}) for name in usual})
            parts = (settings, secrets, database, clock)
            searcher = await stack.enter_async_context(aclosing(Searcher(*parts)))
            return SimpleNamespace(
                settings=settings,
                searcher=searcher,
                search=searcher.search,
                readers=await stack.enter_async_context(open_readers(*parts)),
                balances=await stack.enter_async_context(aclosing(Balances(*parts))),
            )

        yield start


@pytest.fixture
def stored(db):
    async def ledger():
        return await db.read(lambda reader: reader.all(select(calls).order_by(calls.c.serial)))

    async def states():
        return {state.name: state for state in await db.read(providers.all_known)}

    async def troubles():
        return {name: state.trouble for name, state in (await states()).items() if state.trouble}

    return SimpleNamespace(ledger=ledger, states=states, troubles=troubles)
