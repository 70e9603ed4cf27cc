from types import SimpleNamespace

import pytest
from aiohttp import web

from tests.fakes.slack import FakeSlack


@pytest.fixture
def mode():
    """A module or a test overrides it, for what differs between the modes."""
    return "socket"


@pytest.fixture
async def slack(mode):
    async with FakeSlack(mode) as slack:
        yield slack
    assert slack.violations == []


@pytest.fixture
async def bystander(aiohttp_raw_server):
    """Another server on loopback, which is not Slack."""
    requests = []

    async def note(request):
        requests.append(request)
        return web.Response(status=502)

    return SimpleNamespace(url=str((await aiohttp_raw_server(note)).make_url("/")), requests=requests)


@pytest.fixture
def fake(slack):
    return slack
