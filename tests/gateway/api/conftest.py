import aiohttp
import pytest

from tests.gateway.api.client import Client
from tests.gateway.watching import QUICKLY
from tests.support.gateway import ADMIN_TOKEN


@pytest.fixture
def connect(stack):
    async def connect(gateway, secret=ADMIN_TOKEN):
        http = aiohttp.ClientSession(f"{gateway.url}/api/v1/", headers={"Authorization": f"Bearer {secret}"})
        return Client(gateway, await stack.enter_async_context(http))

    return connect


@pytest.fixture
def open_api(start, connect):
    async def open_api(*fakes, **options):
        return await connect(await start(*fakes, **QUICKLY | options))

    return open_api


@pytest.fixture
async def api(open_api):
    return await open_api()


@pytest.fixture
def as_holder(connect):
    async def as_holder(api, holder, **options):
        token = await api.post("tokens", {"holder": str(holder), **options})
        client = await connect(api.gateway, token["secret"])
        client.token = token
        return client

    return as_holder
