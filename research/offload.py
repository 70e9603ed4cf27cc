"""Ranking is pure Python, and must not keep chat commands waiting."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_TURN_SECONDS = 0.001


class Offload:
    """One thread for all runs: more would get no more done, and would queue before the loop for the GIL."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="research")

    async def __call__(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)


def politely(items: Iterable[T]) -> Iterator[T]:
    """Offer the GIL every millisecond of a long loop. Left alone, Python makes the event loop wait five."""
    offered = time.perf_counter()
    for item in items:
        yield item
        if time.perf_counter() - offered > _TURN_SECONDS:
            time.sleep(0)
            offered = time.perf_counter()
