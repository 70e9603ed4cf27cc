"""Works the runs that this server started, and no others. A run may outlast the call that began it."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import structlog

from config.ids import RunId
from gateway.access.limits import RecentCalls
from gateway.app import App
from gateway.runs import foreground
from gateway.runs.foreground import Enqueue
from gateway.vault.keeping import catch_up
from storage.database import StorageFailed
from storage.runs import queries
from storage.runs.model import ACTIVE, Run

T = TypeVar("T")

log = structlog.get_logger()


class Workshop:
    def __init__(self, app: App) -> None:
        self.app = app
        self.recent_calls = RecentCalls(app.clock)
        self._slots = asyncio.Semaphore(app.configuration.settings.runs.at_once)
        self._working: dict[RunId, asyncio.Task[None]] = {}
        self._calls: set[asyncio.Task[Any]] = set()

    async def apart(self, call: Coroutine[Any, Any, T]) -> T:
        """In a task of its own, which is cancelled once. The SDK cancels at every `await`, clean-up's too."""
        task = asyncio.create_task(call)
        self._calls.add(task)
        task.add_done_callback(self._calls.discard)
        try:
            return await asyncio.shield(task)
        finally:
            _cancel_once(task)

    async def take_on(self, enqueue: Enqueue) -> Run:
        """With no slot free it waits in the queue, where a gateway may get to it first."""
        database = self.app.database
        if self._slots.locked():
            return self._begin(await database.write(enqueue), has_slot=False)
        await self._slots.acquire()
        try:
            run = await database.write(foreground.claimed, self.app.runner, enqueue)
        except BaseException:
            self._slots.release()
            raise
        return self._begin(run, has_slot=True)

    async def take_up(self, run_id: RunId) -> None:
        """Go on with a run that an earlier server left behind, unless someone else has."""
        if run_id not in self._working:
            await self.app.runner.reclaim()
            run = await self.app.database.read(queries.get, run_id)
            if run.status in ACTIVE and not run.owner and run_id not in self._working:
                self._begin(run, has_slot=False)

    async def close(self) -> None:
        """Unfinished runs go back into the queue."""
        await _stop(list(self._calls))
        await _stop(list(self._working.values()))
        await self._tend_the_vault()

    def _begin(self, run: Run, *, has_slot: bool) -> Run:
        earlier = self._working.get(run.id)
        self._working[run.id] = asyncio.create_task(self._work(run, earlier, has_slot=has_slot))
        return run

    async def _work(self, run: Run, earlier: asyncio.Task[None] | None, *, has_slot: bool) -> None:
        """`earlier` took it to the gate from which it now goes on, and may not have noticed yet."""
        await _stop([earlier] if earlier else [])
        if not has_slot:
            await self._slots.acquire()
        try:
            await foreground.work(self.app.database, self.app.runner, run)
            await self._tend_the_vault()
        except* StorageFailed as failure:
            log.error("run left unfinished", run=run.id, why=str(failure.exceptions[0]))
        finally:
            self._slots.release()
            if self._working[run.id] is asyncio.current_task():
                del self._working[run.id]

    async def _tend_the_vault(self) -> None:
        with suppress(StorageFailed):
            if trouble := await catch_up(self.app):
                log.error("the vault is not up to date", why=trouble.render())


@asynccontextmanager
async def open_workshop(app: App) -> AsyncIterator[Workshop]:
    workshop = Workshop(app)
    try:
        yield workshop
    finally:
        await workshop.close()


async def _stop(tasks: list[asyncio.Task[Any]]) -> None:
    for task in tasks:
        _cancel_once(task)
    await asyncio.gather(*tasks, return_exceptions=True)


def _cancel_once(task: asyncio.Task[Any]) -> None:
    if not task.cancelling():
        task.cancel()
