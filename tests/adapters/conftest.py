"""A test in a platform's folder meets that platform's fake. One in `contract` meets each of `FAKES`."""

from types import SimpleNamespace

import pytest
from aiohttp import web

from tests.adapters.rig import Recorder, running
from tests.fakes.discord import FakeDiscord
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram

FAKES = {fake.platform: fake for fake in (FakeSlack, FakeTelegram, FakeDiscord)}


def pytest_generate_tests(metafunc):
    """A contract test that listens runs in every mode. One that only sends runs once for each platform."""
    if metafunc.definition.path.parent.name == "contract":
        modes = slice(None if "recorder" in metafunc.fixturenames else 1)
        ways = [(platform, mode) for platform, fake in FAKES.items() for mode in fake.modes[modes]]
        metafunc.parametrize(("platform", "mode"), ways)


@pytest.fixture
def platform(request):
    return request.path.parent.name


@pytest.fixture
def mode():
    """The platform's default. A test or a module that is about another mode overrides this."""


@pytest.fixture
async def fake(platform, mode):
    async with FAKES[platform](mode) as fake:
        yield fake
    assert fake.violations == []


@pytest.fixture
def slack(fake):
    return fake


@pytest.fixture
def discord(fake):
    return fake


@pytest.fixture
def recorder():
    return Recorder()


@pytest.fixture
async def listening(fake, clock, recorder):
    async with running(fake, clock, recorder) as adapter:
        yield adapter


@pytest.fixture
async def sender(fake, clock):
    """An adapter that was never started, which is enough for sending."""
    adapter = fake.adapter(clock)
    yield adapter
    await adapter.stop()


@pytest.fixture
async def bystander(aiohttp_raw_server):
    """Another server on loopback, which is not the platform."""
    requests = []

    async def note(request):
        requests.append(request)
        return web.Response(status=502)

    return SimpleNamespace(url=str((await aiohttp_raw_server(note)).make_url("/")), requests=requests)
