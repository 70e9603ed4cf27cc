import pytest

from tests.fakes.discord import FakeDiscord


@pytest.fixture
async def discord():
    async with FakeDiscord() as fake:
        yield fake
    assert fake.violations == []


@pytest.fixture
def fake(discord):
    return discord
