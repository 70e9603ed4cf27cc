"""Tasks that last as long as a block does, and take it down with them if they fail."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

Part = Coroutine[Any, Any, None]


@asynccontextmanager
async def alongside(*parts: Part) -> AsyncIterator[None]:
    """They are stopped in reverse, each waited for. A lone error comes out as itself, for its handlers."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(part) for part in parts]
            try:
                yield
            finally:
                for task in reversed(tasks):
                    task.cancel()
                    await asyncio.wait([task])
    except ExceptionGroup as errors:
        raise errors.exceptions[0] if len(errors.exceptions) == 1 else errors from None


async def together(*parts: Part) -> None:
    """Until cancelled."""
    async with alongside(*parts):
        await asyncio.Event().wait()
