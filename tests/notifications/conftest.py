from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from tests.notifications.office import Office


@asynccontextmanager
async def offices_on(database, clock):
    async with AsyncExitStack() as stack:

        def make(*platforms, **options):
            office = Office(database, clock, *platforms, **options)
            stack.push_async_callback(office.close)
            return office

        yield make


@pytest.fixture
async def make_office(db, clock):
    async with offices_on(db, clock) as make:
        yield make


@pytest.fixture
async def make_office_on_either(either_db, clock):
    async with offices_on(either_db, clock) as make:
        yield make


@pytest.fixture
def office(make_office):
    return make_office()
