"""Ranking is pure Python, and must not keep chat commands waiting."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_TURN_SECONDS, _TURN_BESIDE_AN_IDLE_LOOP = 0.002, 0.01
_IDLE_ROUND_SECONDS = 0.0005
_LONGEST_PAUSE_SECONDS = 1
_served: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("served", default=None)


class Offload:
    """One thread for all runs: more would get no more done, and would queue before the loop for the GIL."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="research")

    async def __call__(self, work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        loop, context = asyncio.get_running_loop(), copy_context()
        context.run(_served.set, loop)
        return await loop.run_in_executor(self._thread, lambda: context.run(work, *arguments))


def politely(items: Iterable[T]) -> Iterator[T]:
    """Every few milliseconds of a long loop, stand aside until the event loop has gone round once.

    The loop gives up the GIL at each system call, and a busy thread would keep it for 5 ms each time.
    """
    loop, due = _served.get(), time.perf_counter() + _TURN_SECONDS
    for item in items:
        yield item
        if loop and (stopped := time.perf_counter()) > due:
            went_round = threading.Event()
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(went_round.set)
                went_round.wait(_LONGEST_PAUSE_SECONDS)
            was_idle = time.perf_counter() - stopped < _IDLE_ROUND_SECONDS
            due = time.perf_counter() + (_TURN_BESIDE_AN_IDLE_LOOP if was_idle else _TURN_SECONDS)
