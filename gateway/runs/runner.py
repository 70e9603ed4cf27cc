"""Works runs: claims them, takes each as far as it can go, and frees those whose owner died."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from functools import partial
from typing import Any

import structlog
from sqlalchemy import Select

from config.clock import Clock
from config.errors import FootnotesError
from config.ids import RunId
from config.phrases import say
from config.settings.gateway import RunSettings
from gateway.runs.presence import Presence
from gateway.runs.service import Runs
from storage.database import Database, StorageFailed
from storage.runs import life, queries
from storage.runs.events import RUNS_CHANGED
from storage.runs.journal import Job, Journal
from storage.runs.model import OWNED, Failed, Outcome, Run, Shortfall, Status
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction
from storage.wakeups import POLL_SECONDS

MOST_FRUITLESS_CLAIMS = 8
RENEW_SECONDS = life.LEASE.total_seconds() / 4
STORAGE_RETRY_SECONDS = 2
LONGEST_OUTAGE_SECONDS = 3600
POLL_BEHIND_NOTICES_SECONDS = 2

MayTake = Callable[[Run, datetime], bool]

log = structlog.get_logger()


class Shift:
    """The runs that one process works side by side."""

    def __init__(
        self,
        slots: int,
        claim: Callable[[int], Awaitable[list[Run]]],
        start: Callable[[Run], asyncio.Task[None]],
    ) -> None:
        self._slots = slots
        self._claim = claim
        self._start = start
        self._taking = asyncio.Lock()
        self._working: set[asyncio.Task[None]] = set()

    async def take(self, most: int | None = None) -> None:
        """Start the runs that have waited longest, as far as there is room."""
        async with self._taking:
            for run in await self._claim(min(self._room, most or self._slots)):
                task = self._start(run)
                self._working.add(task)
                task.add_done_callback(self._working.discard)

    async def until_there_is_room(self) -> None:
        while not self._room:
            await asyncio.wait(self._working, return_when=asyncio.FIRST_COMPLETED)

    @property
    def _room(self) -> int:
        return self._slots - sum(not task.done() for task in self._working)


class Runner:
    def __init__(
        self,
        database: Database,
        service: Runs,
        jobs: Mapping[str, Job],
        presence: Presence,
        settings: RunSettings,
        clock: Clock,
    ) -> None:
        self._database = database
        self._service = service
        self._jobs = jobs
        self._presence = presence
        self._settings = settings
        self._clock = clock
        self._at_work: list[RunId] = []

    async def serve(self, only: RunId | None = None) -> None:
        """Work the queue, or only one run and its children, until cancelled."""
        with self._database.wakeups.listen(RUNS_CHANGED) as changes:
            async with self.shift(only) as shift:
                while True:
                    await shift.take()
                    await changes.wait()
                    await shift.until_there_is_room()

    @asynccontextmanager
    async def shift(self, only: RunId | None = None, may_take: MayTake | None = None) -> AsyncIterator[Shift]:
        """Cancelled, it puts its runs back."""
        claim = partial(self._claim_next, only=only, may_take=may_take)
        async with asyncio.TaskGroup() as tasks:
            yield Shift(self._settings.at_once, claim, lambda run: tasks.create_task(self.advance(run)))

    def claim(self, tx: Transaction, run: Run) -> Run:
        """Take a queued run, unless it has brought its process down again and again: that one fails."""
        if run.fruitless_claims < MOST_FRUITLESS_CLAIMS:
            return life.claim(tx, run, self._presence.name)
        why = Shortfall("crash_loop", say("request.crash_loop", claims=MOST_FRUITLESS_CLAIMS))
        return self._service.end(tx, run, Failed(why))

    async def advance(self, run: Run) -> None:
        """Take a claimed run to an end, a gate or its children. Cancelled, it puts the run back."""
        self._at_work.append(run.id)
        try:
            await self._advance(run)
        finally:
            self._at_work.remove(run.id)

    async def reclaim(self, lapsed: Select[Any] | None = None) -> None:
        """Free the runs of dead processes, of those named by `lapsed`, and those whose lease ran out."""
        dead = self._presence.dead()

        def forsaken(reader: Reader) -> list[Run]:
            is_dead = runs.c.owner.in_(dead) | (runs.c.lease_until < reader.now)
            if lapsed is not None:
                is_dead |= runs.c.owner.in_(lapsed)
            # One of our own can be forsaken too, if we never heard that its claim was committed.
            found = queries.matching(reader, runs.c.status.in_(OWNED), is_dead)
            return [run for run in found if run.owner != self._presence.name or run.id not in self._at_work]

        def free(tx: Transaction) -> None:
            for run in forsaken(tx):
                log.info("run freed", run=run.id, owner=run.owner)
                self._service.put_down(tx, run, None, orderly=False)

        if await self._database.read(forsaken):
            await self._database.write(free)
        for owner in dead:
            self._presence.forget(owner)

    async def _advance(self, run: Run) -> None:
        stopping = asyncio.Event()
        job = asyncio.create_task(self._work(run, stopping))
        try:
            await self._hold(run, job)
        except asyncio.CancelledError:
            stopping.set()
            outcome = await _stopped(job)
            with suppress(StorageFailed):  # the next start frees the run instead
                await self._database.write(self._conclude, run, outcome)
            raise
        outcome = await _stopped(job)
        while True:
            with suppress(StorageFailed):
                return await self._database.write(self._conclude, run, outcome)
            await self._clock.sleep(STORAGE_RETRY_SECONDS)

    async def _claim_next(self, free_slots: int, only: RunId | None, may_take: MayTake | None) -> list[Run]:
        waiting = (runs.c.status == Status.QUEUED, *([runs.c.budget_scope == only] if only else []))

        def next_in_line(reader: Reader) -> list[Run]:
            found = queries.oldest(reader, *waiting, limit=free_slots)
            if may_take and not all(may_take(run, reader.now) for run in found):
                found = [run for run in queries.oldest(reader, *waiting) if may_take(run, reader.now)]
            return found[:free_slots]

        def claim(tx: Transaction) -> list[Run]:
            taken = (self.claim(tx, run) for run in next_in_line(tx))
            return [run for run in taken if run.status is Status.RUNNING]

        try:
            if free_slots > 0 and await self._database.read(queries.has_queued, only):
                return await self._database.write(claim)
        except StorageFailed as error:
            log.error("runs cannot be claimed", why=error.why)
            await self._clock.sleep(STORAGE_RETRY_SECONDS)
        return []

    async def _work(self, run: Run, stopping: asyncio.Event) -> Outcome | None:
        """None when the job was cut off."""
        outcome: Outcome | None = None
        try:
            journal = await Journal.open(self._database, run)
            try:
                outcome = await self._jobs[run.kind](journal)
            except* StorageFailed:
                await journal.close(LONGEST_OUTAGE_SECONDS)  # paid answers wait for the database
                raise
            finally:
                await journal.close(self._settings.shutdown_seconds if stopping.is_set() else 0)
        except* life.Superseded:
            pass
        except* StorageFailed as failure:
            log.error("run paused", run=run.id, why=str(failure.exceptions[0]))
            await self._clock.sleep(STORAGE_RETRY_SECONDS)
        except* Exception as failure:  # noqa: BLE001 - one bad job never stops the queue
            outcome = _failure(run.id, failure)
        return outcome

    async def _hold(self, run: Run, job: asyncio.Task[Outcome | None]) -> None:
        """Keep the lease until the job is done, or the run is no longer ours to work."""
        renewed = self._clock.monotonic()
        seconds = POLL_BEHIND_NOTICES_SECONDS if self._database.is_shared else POLL_SECONDS
        with self._database.wakeups.listen(life.topic_of(run.id)) as changes:
            job.add_done_callback(lambda _: changes.wake())
            while True:
                await changes.wait(seconds)
                if job.done():
                    return
                with suppress(StorageFailed):
                    if not await self._database.read(life.is_held, run):
                        return
                    if self._clock.monotonic() - renewed > RENEW_SECONDS:
                        await self._database.apart(life.renew_lease, run)
                        renewed = self._clock.monotonic()

    def _conclude(self, tx: Transaction, claimed: Run, outcome: Outcome | None) -> None:
        run = queries.find(tx, claimed.id)
        if run and run.owner and run.epoch == claimed.epoch:
            self._service.put_down(tx, run, outcome, orderly=True)
            log.info(
                "run put down", run=run.id, outcome=type(outcome).__name__.lower() if outcome else "cut off"
            )


async def _stopped(job: asyncio.Task[Outcome | None]) -> Outcome | None:
    job.cancel()
    await asyncio.wait([job])
    return None if job.cancelled() else job.result()


def _failure(run_id: RunId, error: Exception) -> Failed:
    if isinstance(error, ExceptionGroup):
        return _failure(run_id, error.exceptions[0])
    if isinstance(error, FootnotesError):
        return Failed(Shortfall(error.code, error.phrase))
    log.error("run crashed", run=run_id, exc_info=error)
    return Failed(Shortfall("internal_error", say("request.internal_error", kind=type(error).__name__)))
