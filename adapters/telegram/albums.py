"""Joins the files of an album, which arrive as separate updates with nothing to mark the last.

A webhook gets a chat's next update only after it has answered the one before, so the pieces cannot
wait in open requests. Each is stored and confirmed, and the album is handed on once it stops growing.
Pieces may reach several gateways. Each then hands on the whole album, and the inbox takes it once.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from operator import attrgetter
from weakref import WeakValueDictionary

from pydantic import TypeAdapter

from adapters.port import State
from adapters.telegram.tasks import Tasks
from adapters.telegram.wire import Update
from config.clock import Clock
from config.errors import FootnotesError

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
        self._watching: WeakValueDictionary[Album | None, asyncio.Lock] = WeakValueDictionary()

    async def restore(self) -> None:
        for album in set(map(album_of, _parsed(await self._state.get(self._key)))):
            self._tasks.spawn(self._watch(album))

    async def add(self, piece: Update) -> None:
        await self._store(instead_of=[piece], add=[piece])
        self._tasks.spawn(self._watch(album_of(piece)))

    async def _watch(self, album: Album | None) -> None:
        async with self._watching.setdefault(album, asyncio.Lock()):
            while pieces := await self._pieces_of(album):
                await self._clock.sleep(_QUIET_SECONDS)
                if pieces == await self._pieces_of(album):
                    await self._hand_on(pieces)
                    await self._store(instead_of=pieces)

    async def _pieces_of(self, album: Album | None) -> list[Update]:
        while True:
            with suppress(FootnotesError):  # the database is away
                pieces = _parsed(await self._state.get(self._key))
                return sorted(
                    (each for each in pieces if album_of(each) == album), key=attrgetter("update_id")
                )
            await self._clock.sleep(_QUIET_SECONDS)

    async def _store(self, instead_of: Sequence[Update], add: Sequence[Update] = ()) -> None:
        gone = {piece.update_id for piece in instead_of}

        def changed(stored: str | None) -> str:
            kept = [piece for piece in _parsed(stored) if piece.update_id not in gone]
            return _UPDATES.dump_json([*kept, *add], exclude_defaults=True).decode()

        await self._state.change(self._key, changed)


def _parsed(stored: str | None) -> list[Update]:
    return _UPDATES.validate_json(stored or "[]")
