"""A few worker processes, started on demand and stopped when idle."""

import asyncio
import os
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

from acquisition.workers.worker import Job, JobFailed, Worker


def _default_size() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(4, max(2, cores or 1))  # at least two, so that one hung job does not stop the rest


class WorkerPool:
    def __init__(self, *, size: int | None = None, idle_seconds: float = 60) -> None:
        self._size = size or _default_size()
        self._idle_seconds = idle_seconds
        self._slots = asyncio.Semaphore(self._size)
        self._starting = asyncio.Lock()
        self._workers: set[Worker] = set()
        self._idle: dict[Worker, asyncio.TimerHandle] = {}
        self._chores: set[asyncio.Task[None]] = set()
        self._closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._closed = True
        async with self._starting:
            for worker in list(self._workers):
                self._retire(worker)
        while self._chores:
            await asyncio.wait(self._chores)

    async def run(self, job: Job, content: bytes, /, **arguments: object) -> Any:
        """The job's result, or `JobFailed`. Waiting for a free worker is not held against the deadline."""
        async with self._lease() as worker:
            return await worker.run(job, content, arguments)

    def warm(self, preload: Sequence[str]) -> None:
        """Start the missing workers in the background, and have them import these modules."""
        self._in_background(self._fill(preload))

    async def _fill(self, preload: Sequence[str]) -> None:
        with suppress(JobFailed):  # the first job meets the same failure, and reports it
            async with self._starting:
                while len(self._workers) < self._size:
                    self._rest(await self._start(preload))

    @asynccontextmanager
    async def _lease(self) -> AsyncIterator[Worker]:
        async with self._slots:
            worker = await self._take()
            try:
                yield worker
            except BaseException:
                # Failed or cancelled: it may still be at work, and its reply would reach the next caller.
                self._retire(worker)
                raise
            self._rest(worker)

    async def _take(self) -> Worker:
        async with self._starting:
            while self._idle:
                worker, timer = self._idle.popitem()  # the last to rest, so that the others can time out
                timer.cancel()
                if worker.alive:
                    return worker
                self._retire(worker)
            return await self._start(preload=())

    async def _start(self, preload: Sequence[str]) -> Worker:
        if self._closed:
            raise JobFailed("crash", "The pool is closed.")
        try:
            worker = await Worker.start(preload)
        except OSError as error:
            raise JobFailed("crash", str(error)) from error
        self._workers.add(worker)
        return worker

    def _rest(self, worker: Worker) -> None:
        self._idle[worker] = asyncio.get_running_loop().call_later(self._idle_seconds, self._retire, worker)

    def _retire(self, worker: Worker) -> None:
        if timer := self._idle.pop(worker, None):
            timer.cancel()
        if worker in self._workers:
            self._workers.remove(worker)
            self._in_background(worker.stop())

    def _in_background(self, chore: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
