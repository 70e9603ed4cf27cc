import pytest

from tests.adapters.rig import Recorder, running
from tests.fakes.discord import FakeDiscord


@pytest.fixture
async def discord():
    async with FakeDiscord() as fake:
        yield fake
    assert fake.violations == []


@pytest.fixture
def recorder():
    return Recorder()


@pytest.fixture
async def listening(discord, clock, recorder):
    async with running(discord, clock, recorder) as adapter:
        yield adapter


@pytest.fixture
async def adapter(discord, clock):
    """Not started, as when the command line sends a test message."""
    adapter = discord.adapter(clock)
    yield adapter
    await adapter.stop()
