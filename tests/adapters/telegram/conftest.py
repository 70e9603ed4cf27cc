import pytest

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
