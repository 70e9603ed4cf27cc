from contextlib import AsyncExitStack

import pytest

from adapters.discord import DiscordAdapter
from adapters.outbound import Pace
from adapters.slack import SlackAdapter
from adapters.telegram import TelegramAdapter
from tests.fakes.discord import FakeDiscord
from tests.fakes.site import Site, article
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.support.extraction import InProcess
from tests.support.gateway import in_process

PLATFORMS = {"slack": FakeSlack, "telegram": FakeTelegram, "discord": FakeDiscord}


@pytest.fixture(autouse=True)
def unpaced(monkeypatch):
    """The outbox has tests of its own for a platform's pace. Here it would only make us wait."""
    for adapter in (SlackAdapter, TelegramAdapter, DiscordAdapter):
        monkeypatch.setattr(adapter, "pace", Pace())


@pytest.fixture(autouse=True)
def without_workers(monkeypatch):
    """Starting them costs more than the rest of a test. A gateway that is its own process has them."""
    monkeypatch.setattr("gateway.app.Extractor", InProcess)


@pytest.fixture
async def stack():
    async with AsyncExitStack() as stack:
        yield stack


@pytest.fixture
def fake(stack):
    fakes = []

    async def start(platform, *arguments):
        fakes.append(await stack.enter_async_context(PLATFORMS[platform](*arguments)))
        return fakes[-1]

    yield start
    assert [violation for each in fakes for violation in each.violations] == []


@pytest.fixture(
    params=[pytest.param(name, marks=() if name == "slack" else pytest.mark.thorough) for name in PLATFORMS]
)
async def chat(request, fake):
    """The test runs on Slack, and in a thorough run on each of the three platforms."""
    return await fake(request.param)


@pytest.fixture
async def slack(fake):
    return await fake("slack")


@pytest.fixture
async def telegram(fake):
    return await fake("telegram")


@pytest.fixture
async def site(stack):
    site = await stack.enter_async_context(Site())
    page = article(
        "The Tarn lighthouse",
        "The Tarn lighthouse is 41 metres tall, and was first lit in 1874.",
        "The lamp of the Tarn lighthouse burned paraffin until 1952, when it was made electric.",
        "Three keepers lived at the lighthouse, and a boat brought their supplies every second week.",
    )
    site.serve("/tarn", page)
    return site


@pytest.fixture
def on_either_database(database_location):
    """A gateway's options. The test runs once on SQLite and once on PostgreSQL."""
    return {"FOOTNOTES_DATABASE_URL": database_location} if isinstance(database_location, str) else {}


@pytest.fixture
async def start(stack, tmp_path, clock):
    """Starts a gateway in this process, which stops before the fakes do."""
    async with AsyncExitStack() as gateways:
        yield lambda *fakes, **options: gateways.enter_async_context(
            in_process(tmp_path, clock, *fakes, **options)
        )
