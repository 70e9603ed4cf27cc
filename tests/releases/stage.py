"""The fakes around a kept data folder. Its runs remember ports, so it is opened on those it was made on."""

from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import aiohttp

from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import sensible
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import Site, article
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.gateway.watching import QUICKLY
from tests.support.waiting import eventually

HOOK_PATH = "/hook/the-secret-part"
STORED_KEY = "a-key-that-was-typed-into-the-panel"
TARN = article(
    "The Tarn lighthouse",
    "The Tarn lighthouse is 41 metres tall, and was first lit in 1874.",
    "The lamp of the Tarn lighthouse burned paraffin until 1952, when it was made electric.",
    "Three keepers lived at the lighthouse, and a boat brought their supplies every second week.",
)


@dataclass(frozen=True)
class Stage:
    slack: FakeSlack
    telegram: FakeTelegram
    site: Site
    model: FakeOpenAI
    searxng: Searxng

    @property
    def chats(self):
        return self.slack, self.telegram

    @property
    def options(self):
        return QUICKLY | {"searxng": self.searxng, "FOOTNOTES_WEBHOOK_SECRET": "what-signs-the-webhook"}


@asynccontextmanager
async def staged(ports):
    async with AsyncExitStack() as stack:

        async def once_free(fake):
            async def started():
                try:
                    return await stack.enter_async_context(fake)
                except OSError:  # another test has the same folder open
                    return None

            return await eventually(started, within=100)

        site = await once_free(Site(port=ports["site"]))
        site.serve("/tarn", TARN)
        site.serve(HOOK_PATH, "")
        searxng = await stack.enter_async_context(Searxng(site))
        searxng.results = lambda query: [result(site.url("/tarn"), "The Tarn lighthouse", query)]
        model = await once_free(FakeOpenAI(sensible, port=ports["model"]))
        chats = [await stack.enter_async_context(fake()) for fake in (FakeSlack, FakeTelegram)]
        yield Stage(*chats, site, model, searxng)


def api_of(gateway, token):
    return aiohttp.ClientSession(f"{gateway.url}/api/v1/", headers={"Authorization": f"Bearer {token}"})
