import pytest

from tests.adapters.rig import Recorder, running
from tests.fakes.telegram import FakeTelegram


@pytest.fixture
def mode():
    """A test or a module that is about the other mode, or both, parametrizes this."""
    return "polling"


@pytest.fixture
async def fake(mode):
    async with FakeTelegram(mode) as telegram:
        yield telegram
    assert telegram.violations == []


@pytest.fixture
def recorder():
    return Recorder()


@pytest.fixture
async def listening(fake, clock, recorder):
    async with running(fake, clock, recorder) as adapter:
        yield adapter


@pytest.fixture
async def adapter(fake, clock):
    """Not started."""
    unstarted = fake.adapter(clock)
    yield unstarted
    await unstarted.stop()
