"""Wakes a task when rows that it cares about may have changed."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

POLL_SECONDS = 0.25  # SQLite tells no process of another's writes, and PostgreSQL's word can be lost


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
        self._listeners: dict[str, set[Listener]] = {}

    @contextmanager
    def listen(self, topic: str) -> Iterator[Listener]:
        listener = Listener()
        self._listeners.setdefault(topic, set()).add(listener)
        try:
            yield listener
        finally:
            self._listeners[topic].discard(listener)
            if not self._listeners[topic]:
                del self._listeners[topic]

    def announce(self, topics: Iterable[str]) -> None:
        for topic in topics:
            for listener in self._listeners.get(topic, ()):
                listener.wake()

    def announce_everything(self) -> None:
        self.announce(self._listeners)
