from contextlib import AsyncExitStack

import pytest

from tests.fakes.models import FakeAnthropic, FakeOpenAI
from tests.research.models.rig import rigged


@pytest.fixture(params=[FakeOpenAI, FakeAnthropic])
async def fake(request):
    """The test runs once in each protocol."""
    async with request.param() as server:
        yield server


@pytest.fixture
async def compatible():
    async with FakeOpenAI() as server:
        yield server


@pytest.fixture
async def start(db, clock):
    async with AsyncExitStack() as stack:
        yield lambda values, **options: stack.enter_async_context(rigged(db, clock, values, **options))
