"""Commands whose answer takes longer than a platform waits. They are stored, and answered afterwards."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

import structlog
from sqlalchemy import select

from adapters.message import Bullets, Message, spans_of
from config.addresses import Address
from config.ids import new_id
from config.phrases import Phrase, say
from gateway.chat.tables import errands
from gateway.runs.runner import MOST_FRUITLESS_CLAIMS
from notifications.outbox import Letter, post
from storage.database import Database, StorageFailed
from storage.transactions import Reader, Transaction

ERRANDS_CHANGED = "errands"
Errand = Callable[[], Awaitable[Sequence[Phrase]]]

log = structlog.get_logger()


def order(tx: Transaction, name: str, answer_to: Address, language: str) -> None:
    tx.insert(errands, id=new_id("e"), name=name, answer_to=str(answer_to), language=language, claims=0)
    tx.announce(ERRANDS_CHANGED)


def outstanding(reader: Reader) -> Sequence[str]:
    return reader.values(select(errands.c.id))


async def run_errands(database: Database, known: Mapping[str, Errand]) -> None:
    with database.wakeups.listen(ERRANDS_CHANGED) as changes:
        while True:
            with suppress(StorageFailed):  # the row is still there next time
                for errand_id in await database.read(outstanding):
                    await _run(database, known, errand_id)
            await changes.wait(at_most=15)


async def _run(database: Database, known: Mapping[str, Errand], errand_id: str) -> None:
    claim = errands.update().where(errands.c.id == errand_id).values(claims=errands.c.claims + 1)
    if not (errand := await database.write(Transaction.first, claim.returning(errands))):
        return
    lines: Sequence[Phrase] = [say("request.crash_loop", claims=MOST_FRUITLESS_CLAIMS)]
    if errand.claims <= MOST_FRUITLESS_CLAIMS:
        try:
            lines = await known[errand.name]()
        except Exception as fault:
            log.exception("an errand failed", errand=errand.name)
            lines = [say("request.internal_error", kind=type(fault).__name__)]

    def answer(tx: Transaction) -> None:
        if not tx.execute(errands.delete().where(errands.c.id == errand_id)):
            return  # another gateway took over, and has answered
        message = Message((Bullets(tuple(spans_of(line, errand.language) for line in lines)),))
        post(tx, Letter(Address.stored(errand.answer_to), message, "reply"))

    await database.write(answer)
