from contextlib import AsyncExitStack

import pytest

from tests.gateway.panel import filling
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


@pytest.fixture
async def coast(stack, tmp_path, clock):
    """A gateway that has pages to research. Name it before `visit` or `browse`, so that it outlives them."""
    return await stack.enter_async_context(filling.coast(tmp_path, clock))
