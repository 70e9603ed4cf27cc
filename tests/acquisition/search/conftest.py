from contextlib import AsyncExitStack, aclosing
from types import SimpleNamespace

import pytest

from acquisition.search import Searcher
from config.secrets import Secrets
from config.settings import Settings
from tests.fakes.search_engines import Bing, DuckDuckGo, Wikipedia
from tests.fakes.searxng import Searxng, result


@pytest.fixture
async def fakes():
    """Every provider, each with one hit about neap tides."""
    async with Searxng() as searxng, DuckDuckGo() as duckduckgo, Bing() as bing, Wikipedia() as wikipedia:
        fakes = SimpleNamespace(searxng=searxng, duckduckgo=duckduckgo, bing=bing, wikipedia=wikipedia)
        for fake in vars(fakes).values():
            fake.results = [
                result("https://sea.example/neap?a=1&b=%2F", "Neap tide", "Sun & moon: a <weak> tide")
            ]
        yield fakes


@pytest.fixture
async def start(fakes, db, clock):
    async with AsyncExitStack() as stack:

        def start(policy=None, **settings):
            urls = {f"{name}_url": fake.url() for name, fake in vars(fakes).items()}
            search = urls | {"searxng_usual_urls": ()} | settings
            searcher = Searcher(Settings(search=search, acquisition=policy or {}), Secrets(), db, clock)
            stack.push_async_exit(aclosing(searcher))
            return searcher

        yield start
