"""Every adapter passes these tests with its real SDK. A new platform adds its fake to `FAKES`."""

import pytest

from tests.fakes.discord import FakeDiscord
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram

FAKES = (FakeSlack, FakeTelegram, FakeDiscord)


def pytest_generate_tests(metafunc):
    """A test that listens runs in every mode. One that only sends runs once for each platform."""
    listens = "recorder" in metafunc.fixturenames
    kinds = [(fake, mode) for fake in FAKES for mode in (fake.modes if listens else fake.modes[:1])]
    metafunc.parametrize("kind", kinds, ids=[f"{fake.platform}-{mode}" for fake, mode in kinds])


@pytest.fixture
async def fake(kind):
    platform, mode = kind
    async with platform(mode) as fake:
        yield fake
    assert fake.violations == []
