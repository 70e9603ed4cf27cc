"""Stores updates, and says when Telegram may forget them. Polling and the webhook share it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import structlog
from pydantic import ValidationError

from adapters.connection import Backoff
from adapters.failures import not_stored
from adapters.inbound import Ack
from adapters.port import Host
from adapters.telegram.albums import Albums, album_of
from adapters.telegram.line import Line
from adapters.telegram.reading import Reader, migration
from adapters.telegram.rendering import notice
from adapters.telegram.wire import Update, User
from config.errors import FootnotesError
from config.phrases import say

MOST_TRIES = 4
_LONGEST_TOAST = 60  # a longer notice would fade before it is read, so it opens as a box

log = structlog.get_logger()


class Intake:
    def __init__(self, line: Line, host: Host, me: User, language: str) -> None:
        self._line = line
        self._inbox = host.inbox
        self._language = language
        self._reader = Reader(me, {command.name for command in host.commands})
        self._albums = Albums(host.state, f"albums:{me.id}", self._take_album, line.tasks, line.clock)
        self._failures: Counter[int] = Counter()

    async def restore(self) -> None:
        await self._albums.restore()

    async def take_all(self, batch: Sequence[object]) -> None:
        """Returns once every update is done with. They go in together, so that one commit holds them."""
        await asyncio.gather(*(self._insist(partial(self.take, raw)) for raw in batch))

    async def take(self, raw: object) -> bool:
        """Whether the update is done with. If not, it must come again."""
        try:
            update = Update.model_validate(raw)
        except ValidationError as error:
            log.warning("skipped an update that cannot be read", at=[each["loc"] for each in error.errors()])
            return True
        return await self._try(
            update, self._albums.add(update) if album_of(update) else self._store([update])
        )

    async def _take_album(self, pieces: Sequence[Update]) -> None:
        await self._insist(lambda: self._try(pieces[0], self._store(pieces)))

    async def _insist(self, attempt: Callable[[], Awaitable[bool]]) -> None:
        backoff = Backoff(first=0.5, longest=15)
        while not await attempt():
            await self._line.clock.sleep(backoff.next_wait())

    async def _try(self, update: Update, storing: Awaitable[None]) -> bool:
        try:
            await storing
        except Exception as error:  # noqa: BLE001
            if not self._gives_up(update, error):
                return False
        del self._failures[update.update_id]
        return True

    def _gives_up(self, update: Update, error: Exception) -> bool:
        """Broken storage would fail any update, so that is waited out. Any other fault is this one's."""
        if _is_storage(error):
            self._line.conditions.down("inbound", why=say("telegram.not_stored"))
            return False
        self._failures[update.update_id] += 1
        if self._failures[update.update_id] < MOST_TRIES:
            return False
        log.error("skipped an update that keeps failing", update=update.update_id, exc_info=error)
        self._answer(update, not_stored().render(self._language))
        return True

    async def _store(self, updates: Sequence[Update]) -> None:
        first, ack = updates[0], Ack()
        if first.posted and (moved := migration(first.posted)):
            await self._inbox.chat_moved(*moved)
        elif inbound := self._reader.read(updates):
            ack = await self._inbox.accept(inbound)
            self._line.conditions.up("inbound")
        self._answer(first, notice(ack.message) if ack.message else "")

    def _answer(self, update: Update, text: str) -> None:
        """A pressed button spins until it is answered. No other update waits for that."""
        if query := update.callback_query:
            self._line.tasks.spawn(self._answer_press(query.id, text))

    async def _answer_press(self, query: str, text: str) -> None:
        api = self._line.api
        try:
            await api.bot.answer_callback_query(query, text or None, len(text) > _LONGEST_TOAST or None)
        except Exception as error:  # noqa: BLE001
            log.info("could not answer a press", why=str(api.why(error)))


def _is_storage(error: Exception) -> bool:
    return isinstance(error, OSError) or (
        isinstance(error, FootnotesError) and error.code == "storage_failed"
    )
