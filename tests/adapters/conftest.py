"""Each folder says what `fake` is, and gets its adapter in both states."""

import pytest

from tests.adapters.rig import Recorder, running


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
