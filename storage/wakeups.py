"""Wakes a task when rows that it cares about may have changed."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

POLL_SECONDS = 0.25  # another process's writes are announced to nobody here


class Listener:
    def __init__(self) -> None:
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def wait(self, at_most: float = POLL_SECONDS) -> None:
        """Returns at once if something was announced since the last wait."""
        with suppress(TimeoutError):
            async with asyncio.timeout(at_most):
                await self._woken.wait()
        self._woken.clear()


class Wakeups:
    def __init__(self) -> None:
        self._listeners: defaultdict[str, set[Listener]] = defaultdict(set)

    @contextmanager
    def listen(self, topic: str) -> Iterator[Listener]:
        listener = Listener()
        self._listeners[topic].add(listener)
        try:
            yield listener
        finally:
            self._listeners[topic].discard(listener)

    def announce(self, topics: Iterable[str]) -> None:
        for topic in topics:
            for listener in self._listeners[topic]:
                listener.wake()
