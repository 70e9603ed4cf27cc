"""Does one job at a time for a chat: the request to the platform, between its transactions."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import structlog

from adapters.message import File
from adapters.outbound import Delivered, Part, Refused, RetryLater, SendResult, Uncertain
from adapters.port import CanEdit, CanFindSent, CanUpload
from config.clock import Clock
from config.ids import DeliveryId, RunId
from config.phrases import say
from notifications.outbox import edits, lookups
from notifications.outbox.agenda import Errand, Job
from notifications.outbox.carrier import Carrier
from notifications.outbox.outcomes import Overseer
from notifications.outbox.pacing import Pacer
from notifications.outbox.records import PartRecord
from notifications.outbox.sends import Attempt, Sends
from storage.database import Database, StorageFailed
from storage.transactions import Reader, Transaction

log = structlog.get_logger()

LONGEST_REQUEST = 300  # adapters have shorter limits of their own
LONGEST_LOOK = 10  # the chat's next letter waits meanwhile
BEGUN_AT_ONCE = 4  # a command's write, which has a deadline, queues behind ours

Fence = Callable[[Reader], bool]
"""Whether this process may still begin a send."""

# Adds to a message, as it leaves, what must not be stored with it. It is told the run and the event.
Signer = Callable[[Part, RunId | None, str], Part]


@dataclass(frozen=True)
class Line:
    """A platform that is switched on."""

    adapter: Carrier
    pacer: Pacer


@dataclass
class Courier:
    database: Database
    clock: Clock
    overseer: Overseer
    fence: Fence
    sign: Signer | None = None
    is_closing: bool = False
    _beginning: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(BEGUN_AT_ONCE))

    async def do(self, job: Job, line: Line | None) -> None:
        errands = {Errand.LOOK: self._look, Errand.SEND: self._send, Errand.EDIT: self._edit}
        await errands[job.errand](job.delivery_id, line)

    async def _send(self, delivery_id: DeliveryId, line: Line | None) -> None:
        sends = Sends(line.adapter if line else None, self.overseer)

        def begin(tx: Transaction) -> Attempt | None:
            return sends.begin(tx, delivery_id) if self.fence(tx) else None

        async with self._beginning:
            attempt = None if self.is_closing else await self.database.write(begin)
        if attempt and line:
            async with line.pacer.request(attempt.part.target.address):
                answer = await _answer_of(_create(line.adapter, attempt, self.sign))
            await self._keep(lambda tx: sends.record(tx, attempt.part, answer))

    async def _edit(self, delivery_id: DeliveryId, line: Line | None) -> None:
        revision = await self.database.read(edits.plan, delivery_id, line.adapter if line else None)
        if revision is None:
            return
        if not (revision.edits and line and isinstance(line.adapter, CanEdit)):
            await self.database.write(edits.finish, revision)
            return
        async with line.pacer.request(revision.delivery.to, is_edit=True):
            answer = await _answer_of(line.adapter.edit(revision.edits[0].sent, revision.edits[0].body))
        if isinstance(answer, Uncertain):
            answer = RetryLater(answer.why)
        await self.database.write(edits.record, revision, answer)

    async def _look(self, delivery_id: DeliveryId, line: Line | None) -> None:
        doubtful = await self.database.read(lookups.in_doubt, delivery_id)
        found = [(part, sent) for part in doubtful if line and (sent := await _find(line, part))]
        await self.database.write(lookups.record, delivery_id, found, self.overseer)

    async def _keep(self, record: Callable[[Transaction], None]) -> None:
        """Hold on to an answer until the database takes it. Lost, it would leave the send uncertain."""
        while True:
            try:
                return await self.database.write(record)
            except StorageFailed as error:
                log.warning("answer not yet recorded", why=str(error))
                await self.clock.sleep(1)


async def _create(adapter: Carrier, attempt: Attempt, sign: Signer | None) -> SendResult:
    part, content = attempt.part, attempt.content
    if not isinstance(content, File):
        signed = sign(content, attempt.run_id, attempt.event) if sign else content
        return await adapter.send(signed, part.target, part.key)
    if isinstance(adapter, CanUpload):
        return await adapter.upload(content, part.target, part.key)
    return Refused("content", say("receipt.not_rendered"))


async def _answer_of(request: Awaitable[SendResult]) -> SendResult:
    try:
        async with asyncio.timeout(LONGEST_REQUEST):
            return await request
    except Exception as error:
        log.exception("adapter gave no answer")
        return Uncertain(say("receipt.adapter_failed", error=type(error).__name__))


async def _find(line: Line, part: PartRecord) -> Delivered | None:
    if not (isinstance(line.adapter, CanFindSent) and part.attempted_at):
        return None
    try:
        async with line.pacer.request(part.target.address), asyncio.timeout(LONGEST_LOOK):
            return await line.adapter.find_sent(part.target, part.key, part.attempted_at)
    except Exception:
        log.exception("look-up failed", delivery=part.delivery_id)
        return None
