"""Works runs: claims them, takes each as far as it can go, and frees those whose owner died."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress

import structlog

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
from storage.transactions import Transaction
from storage.wakeups import POLL_SECONDS

MOST_FRUITLESS_CLAIMS = 8
RENEW_SECONDS = life.LEASE.total_seconds() / 4
STORAGE_RETRY_SECONDS = 2

log = structlog.get_logger()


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

    async def serve(self, only: RunId | None = None) -> None:
        """Work the queue, or only one run and its children, until cancelled."""
        working: set[asyncio.Task[None]] = set()
        with self._database.wakeups.listen(RUNS_CHANGED) as changes:
            async with asyncio.TaskGroup() as tasks:
                while True:
                    for run in await self._claim_next(self._settings.at_once - len(working), only):
                        task = tasks.create_task(self.advance(run))
                        working.add(task)
                        task.add_done_callback(working.discard)
                        task.add_done_callback(lambda _: changes.wake())
                    await changes.wait()

    def claim(self, tx: Transaction, run: Run) -> Run:
        """Take a queued run, unless it has brought its process down again and again: that one fails."""
        if run.fruitless_claims < MOST_FRUITLESS_CLAIMS:
            return life.claim(tx, run, self._presence.name)
        why = Shortfall("crash_loop", say("request.crash_loop", claims=MOST_FRUITLESS_CLAIMS))
        return self._service.end(tx, run, Failed(why))

    async def advance(self, run: Run) -> None:
        """Take a claimed run to an end, a gate or its children. Cancelled, it puts the run back."""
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

    async def reclaim(self) -> None:
        """Free the runs of dead processes, and those whose lease ran out."""
        dead = self._presence.dead()

        def free(tx: Transaction) -> None:
            others = runs.c.status.in_(OWNED) & (runs.c.owner != self._presence.name)
            for run in queries.matching(tx, others, runs.c.owner.in_(dead) | (runs.c.lease_until < tx.now)):
                log.info("run freed", run=run.id, owner=run.owner)
                self._service.put_down(tx, run, None, orderly=False)

        await self._database.write(free)
        for owner in dead:
            self._presence.forget(owner)

    async def _claim_next(self, free_slots: int, only: RunId | None) -> list[Run]:
        waiting = (runs.c.status == Status.QUEUED, *([runs.c.budget_scope == only] if only else []))

        def claim(tx: Transaction) -> list[Run]:
            taken = (self.claim(tx, run) for run in queries.oldest(tx, *waiting, limit=free_slots))
            return [run for run in taken if run.status is Status.RUNNING]

        try:
            if free_slots > 0 and await self._database.read(queries.exists, *waiting):
                return await self._database.write(claim)
        except StorageFailed as error:
            log.error("runs cannot be claimed", why=str(error))
            await self._clock.sleep(STORAGE_RETRY_SECONDS)
        return []

    async def _work(self, run: Run, stopping: asyncio.Event) -> Outcome | None:
        """None when the job was cut off."""
        outcome: Outcome | None = None
        try:
            journal = await Journal.open(self._database, run)
            try:
                outcome = await self._jobs[run.kind](journal)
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
        while not (await asyncio.wait([job], timeout=POLL_SECONDS))[0]:
            with suppress(StorageFailed):
                if not await self._database.read(life.is_held, run):
                    return
                if self._clock.monotonic() - renewed > RENEW_SECONDS:
                    await self._database.write(life.renew_lease, run)
                    renewed = self._clock.monotonic()

    def _conclude(self, tx: Transaction, claimed: Run, outcome: Outcome | None) -> None:
        run = queries.find(tx, claimed.id)
        if run and run.owner and run.epoch == claimed.epoch:
            self._service.put_down(tx, run, outcome, orderly=True)
            log.info("run put down", run=run.id, outcome=type(outcome).__name__.lower())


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
