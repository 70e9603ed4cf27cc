"""Asks Telegram for updates. The SDK's own loop confirms them before they are stored, so it is not used."""

from typing import Any, NoReturn

from telegram.error import Conflict

from adapters.connection import Backoff
from adapters.telegram.intake import Intake
from adapters.telegram.line import Line
from adapters.telegram.wire import UPDATE_KINDS

_HOLD_SECONDS = 30


class Polling:
    def __init__(self, line: Line) -> None:
        self._line = line

    async def listen(self, intake: Intake) -> NoReturn:
        # A webhook that is left over would refuse every poll. Waiting updates are kept.
        await self._line.persist(lambda: self._line.api.bot.delete_webhook())
        backoff, hold = Backoff(), 0
        while True:
            try:
                await self._drain(intake, hold)
            except Exception as error:  # noqa: BLE001
                await self._line.recover(error, backoff)
                # A short poll shows at once that the line works, but not that a second poller has left.
                hold = _HOLD_SECONDS if isinstance(error, Conflict) else 0
            else:
                if hold:
                    backoff.reset()
                hold = _HOLD_SECONDS

    async def _drain(self, intake: Intake, hold: int) -> None:
        """Only the poll that confirms a batch names an offset, and it does not wait.

        After a quiet week the next id is random, and an offset kept that long could confirm it unseen.
        """
        batch = await self._poll(None, hold)
        while batch:
            await intake.take_all(batch)
            batch = await self._poll(max(update["update_id"] for update in batch) + 1, 0)

    async def _poll(self, offset: int | None, hold: int) -> list[dict[str, Any]]:
        batch: list[dict[str, Any]] = await self._line.api.bot.ask(
            "getUpdates", offset=offset, timeout=hold, allowed_updates=UPDATE_KINDS
        )
        self._line.conditions.up("inbound")
        return batch
