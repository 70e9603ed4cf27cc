"""When work is worth a trip to a thread, which itself costs about as much as a small page's does."""

import asyncio
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_SMALL_BYTES = 64_000  # compressing or unpacking so much takes a millisecond or two


async def in_a_thread_if_large(size: int, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """For work whose time grows evenly with `size`."""
    return work(*arguments) if size <= _SMALL_BYTES else await asyncio.to_thread(work, *arguments)
