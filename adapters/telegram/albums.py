"""Joins the files of an album, which arrive as separate updates with nothing to mark the last.

A webhook gets a chat's next update only after it has answered the one before, so the pieces cannot
wait in open requests. Each is stored and confirmed, and the album is handed on once it stops growing.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from pydantic import TypeAdapter

from adapters.port import State
from adapters.telegram.tasks import Tasks
from adapters.telegram.wire import Update
from config.clock import Clock

_QUIET_SECONDS = 1.5
_UPDATES = TypeAdapter(list[Update])

Album = tuple[int, str]


def album_of(update: Update) -> Album | None:
    message = update.posted
    return (message.chat.id, message.media_group_id) if message and message.media_group_id else None


class Albums:
    def __init__(
        self,
        state: State,
        key: str,
        hand_on: Callable[[Sequence[Update]], Awaitable[None]],
        tasks: Tasks,
        clock: Clock,
    ) -> None:
        self._state = state
        self._key = key
        self._hand_on = hand_on
        self._tasks = tasks
        self._clock = clock
        self._pieces: dict[int, Update] = {}
        self._watched: set[Album | None] = set()
        self._saving = asyncio.Lock()

    async def restore(self) -> None:
        for piece in _UPDATES.validate_json(await self._state.get(self._key) or "[]"):
            self._hold(piece)

    async def add(self, piece: Update) -> None:
        self._hold(piece)
        await self._save()

    def _hold(self, piece: Update) -> None:
        self._pieces[piece.update_id] = piece
        if (album := album_of(piece)) not in self._watched:
            self._watched.add(album)
            self._tasks.spawn(self._watch(album))

    async def _watch(self, album: Album | None) -> None:
        while pieces := self._pieces_of(album):
            await self._clock.sleep(_QUIET_SECONDS)
            if pieces == self._pieces_of(album):
                await self._hand_on(pieces)
                for piece in pieces:
                    del self._pieces[piece.update_id]
        self._watched.remove(album)
        await self._save()

    def _pieces_of(self, album: Album | None) -> list[Update]:
        return [piece for _, piece in sorted(self._pieces.items()) if album_of(piece) == album]

    async def _save(self) -> None:
        async with self._saving:
            pieces = _UPDATES.dump_json(list(self._pieces.values()), exclude_defaults=True)
            await self._state.set(self._key, pieces.decode())
