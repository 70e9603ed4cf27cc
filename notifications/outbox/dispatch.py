"""Decides which job starts when: one at a time in a chat, and every chat on its own."""

import asyncio
from collections.abc import Mapping

import structlog

from config.clock import Clock
from config.ids import DeliveryId
from notifications.model import State
from notifications.outbox import agenda, records
from notifications.outbox.agenda import Errand, Job
from notifications.outbox.carrier import Carrier
from notifications.outbox.courier import Courier, Fence, Line, Signer
from notifications.outbox.outcomes import Overseer
from notifications.outbox.pacing import Pacer
from notifications.outbox.posting import OUTBOX_CHANGED
from storage.database import Database, StorageFailed
from storage.wakeups import POLL_SECONDS

log = structlog.get_logger()

GRACE_SECONDS = 5
PAUSE_AFTER_FAILURE = 1


class Outbox:
    """Only one may run on a database: it takes any attempt that is not its own for a dead process's.

    One that was frozen, and has been replaced meanwhile, is stopped by its `fence`.
    """

    def __init__(
        self,
        database: Database,
        adapters: Mapping[str, Carrier],
        clock: Clock,
        alerts: Overseer,
        fence: Fence = lambda _: True,
        sign: Signer | None = None,
    ) -> None:
        self._database = database
        self._clock = clock
        self._lines = {name: Line(adapter, Pacer(adapter, clock)) for name, adapter in adapters.items()}
        self._courier = Courier(database, clock, alerts, fence, sign)
        self._under_way: dict[asyncio.Task[None], Job] = {}

    async def run(self) -> None:
        """Until cancelled. Requests under way then get a few seconds to be answered and recorded."""
        self._courier.is_closing = False
        try:
            with self._database.wakeups.listen(OUTBOX_CHANGED) as listener:
                while True:
                    try:
                        await listener.wait(await self._start_what_is_due())
                    except Exception as error:  # noqa: BLE001 - it is logged
                        await self._pause_after(error, "outbox not read")
        finally:
            await self._wind_down()

    async def try_once(self, delivery_id: DeliveryId) -> None:
        """In place of `run`, for a command that sends one thing while no gateway is running."""
        while True:
            delivery = await self._database.read(records.find, delivery_id)
            if delivery is None or delivery.state is not State.REQUESTED or delivery.setbacks:
                return
            job = Job(Errand.SEND, delivery.id, delivery.destination_id, delivery.to, delivery.due_at)
            await self._clock.sleep(max(0, self._wait_before(job)))
            await self._courier.do(job, self._lines.get(job.to.platform))

    async def settled(self, platform: str) -> None:
        """Return once nothing for the platform waits to be sent or edited, but what a route holds back."""
        with self._database.wakeups.listen(OUTBOX_CHANGED) as listener:
            while any(job.to.platform == platform for job in await self._database.read(agenda.jobs)):
                await listener.wait()

    async def _start_what_is_due(self) -> float:
        """Returns the seconds until it is worth looking again."""
        # Noted before the read, which may not yet show what a job that ends during it has written.
        taken = {name for job in self._under_way.values() for name in job.chat_names}
        pause = POLL_SECONDS
        for job in await self._database.read(agenda.jobs):
            if job.chat_names & taken:
                continue
            wait = self._wait_before(job)
            if wait > 0:
                pause = min(pause, wait)
            else:
                self._start(job)
            # A letter keeps its chat while it waits: neither a later one nor an edit goes first.
            if wait <= 0 or job.errand is not Errand.EDIT:
                taken |= job.chat_names
        return pause

    def _wait_before(self, job: Job) -> float:
        wait = (job.due_at - self._clock.now()).total_seconds()
        if line := self._lines.get(job.to.platform):
            return max(wait, line.pacer.wait_before(job.to, is_edit=job.errand is Errand.EDIT))
        return wait

    def _start(self, job: Job) -> None:
        if line := self._lines.get(job.to.platform):
            line.pacer.admit(is_edit=job.errand is Errand.EDIT)
        task = asyncio.create_task(self._do(job, line))
        self._under_way[task] = job
        task.add_done_callback(self._ended)

    async def _do(self, job: Job, line: Line | None) -> None:
        try:
            await self._courier.do(job, line)
        except Exception as error:  # noqa: BLE001 - it is logged
            await self._pause_after(error, "outbox job failed", delivery=job.delivery_id)

    async def _pause_after(self, error: Exception, event: str, **facts: str) -> None:
        """A database that is away is no fault of ours, and needs no traceback each second."""
        cause = {"why": error.why} if isinstance(error, StorageFailed) else {"exc_info": error}
        log.error(event, **facts, **cause)
        await self._clock.sleep(PAUSE_AFTER_FAILURE)

    def _ended(self, task: asyncio.Task[None]) -> None:
        del self._under_way[task]
        self._database.wakeups.announce([OUTBOX_CHANGED])

    async def _wind_down(self) -> None:
        self._courier.is_closing = True
        tasks = list(self._under_way)
        try:
            if tasks:
                await asyncio.wait(tasks, timeout=GRACE_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
