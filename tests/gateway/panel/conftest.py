from contextlib import AsyncExitStack

import pytest

from tests.support.panel import browsing, chromium_process, visiting


@pytest.fixture
async def visit(start):
    """`await visit(gateway)` is signed in as an admin, `visit(gateway, account)` as that person."""
    async with AsyncExitStack() as stack:
        yield lambda *arguments: stack.enter_async_context(visiting(*arguments))


@pytest.fixture(scope="session")
def chromium():
    with chromium_process() as address:
        yield address


@pytest.fixture
async def browse(chromium, start):
    """Like `visit`, and gives a page in Chromium."""
    async with AsyncExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_async_context(
            browsing(chromium, *arguments, **options)
        )
