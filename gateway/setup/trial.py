"""The test message, which takes the same way as every other."""

import asyncio
from contextlib import suppress

from adapters.message import Message, paragraph_of
from config.addresses import Address
from config.ids import DeliveryId
from config.phrases import Phrase, say, sentences
from gateway.setup.dialogue import Dialogue
from notifications import receipts
from notifications.model import State
from notifications.outbox import Letter, post
from notifications.outbox.posting import OUTBOX_CHANGED
from notifications.receipts import Receipt
from storage.database import Database
from storage.transactions import Reader

PATIENCE_SECONDS = 45
MOST_MEANWHILE = 1000  # messages that a busy gateway may post while ours waits


async def send_test_message(dialogue: Dialogue, database: Database, to: Address) -> bool:
    """Shows its receipt, and returns whether it arrived."""
    message = Message((paragraph_of(say("setup.test_message"), dialogue.language),))
    while True:
        receipt = await _settled(database, await database.write(post, Letter(to, message, "test")))
        dialogue.tell(_described(receipt))
        if receipt.state is not State.REFUSED:
            return receipt.state is State.DELIVERED
        if not await dialogue.confirm(say("setup.want_retry"), default=False):
            return False


async def _settled(database: Database, delivery: DeliveryId) -> Receipt:
    with suppress(TimeoutError), database.wakeups.listen(OUTBOX_CHANGED) as changes:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while (await database.read(_receipt, delivery)).state is State.REQUESTED:
                await changes.wait()
    return await database.read(_receipt, delivery)


def _receipt(reader: Reader, delivery: DeliveryId) -> Receipt:
    latest, _ = receipts.page(reader, limit=MOST_MEANWHILE)
    return next(each for each in latest if each.id == delivery)


def _described(receipt: Receipt) -> Phrase:
    ids = ", ".join(receipt.message_ids)
    outcome = say(f"setup.test_{receipt.state}", to=str(receipt.to), receipt=receipt.id, message=ids)
    return sentences(outcome, receipt.detail) if receipt.detail else outcome
