import socket
from contextlib import AsyncExitStack, aclosing

import pytest

from acquisition.documents import Block, Document
from acquisition.fetching import Fetcher
from config.settings.web import AcquisitionSettings
from tests.fakes.site import Site


class AsReceived:
    """Stands in for extraction, so that a test sees the very bytes that were fetched."""

    async def extract(self, content, *, content_type, name):
        return Document(name, (Block("paragraph", content.decode("latin-1")),))


async def every_name_is_loopback(host):
    if host.endswith(".invalid"):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")
    return ["127.0.0.1"]


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


@pytest.fixture
async def start(db, clock, site):
    """Starts a fetcher that may read loopback. A second one is the same product after a restart."""
    async with AsyncExitStack() as stack:

        def start(*, resolver=every_name_is_loopback, database=db, extractor=None, readers=(), **settings):
            usual = {"private_hosts": "127.0.0.1", "cache_megabytes": 0, "browser": False}
            settings = AcquisitionSettings(**usual | settings)
            fetcher = Fetcher(settings, database, clock, extractor or AsReceived(), resolver, readers=readers)
            stack.push_async_exit(aclosing(fetcher))
            return fetcher

        yield start
