"""Metering for a call that belongs to no run, such as one page fetched from the command line."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from storage.database import Database
from storage.spending import ledger
from storage.spending.ledger import CallId
from storage.spending.model import Charge, Used
from storage.transactions import Transaction

T = TypeVar("T")


async def reserved(database: Database, reserve: Callable[[Transaction], CallId | None]) -> CallId:
    """Wait for room, while only calls under way stand in the way."""
    with database.wakeups.listen(ledger.SPENDING_CHANGED) as changes:
        while True:
            reserving = asyncio.create_task(database.write(reserve))
            try:
                call = await asyncio.shield(reserving)
            except asyncio.CancelledError:
                # The row is written all the same, and would pass for a call that may have left.
                with suppress(Exception):
                    if unused := await reserving:
                        await database.write(ledger.withdraw, unused)
                raise
            if call is not None:
                return call
            await changes.wait(at_most=1)


class LooseMeter:
    def __init__(self, database: Database, person: str | None = None) -> None:
        self._database = database
        self._person = person

    async def metered(
        self, key: str, shape: type[T], charge: Charge, call: Callable[[], Awaitable[tuple[T, Used]]]
    ) -> T:
        call_id = await reserved(self._database, lambda tx: ledger.reserve(tx, charge, None, self._person))
        used = Used(is_uncertain=True)
        try:
            result, used = await call()
        finally:
            await self._database.write(ledger.settle, call_id, used, None)
        return result
