"""What the latest sends looked like, so that an uncertain one can be recognised in a channel's history.

History does not reliably return a message's nonce, and a reference in the text would clutter it.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

import structlog

from adapters.discord.transport import Json
from adapters.outbound import Delivered
from adapters.port import State

log = structlog.get_logger()

_KEPT = 128
_STORED = "discord.attempts"


@dataclass
class Attempt:
    fingerprint: str
    chat: str
    message_id: str | None = None


def fingerprint(content: str, file_sizes: Sequence[int]) -> str:
    """Discord trims a text and rewrites a file's name, so neither of those is part of it."""
    return hashlib.sha256(json.dumps([content.strip(), file_sizes]).encode()).hexdigest()[:16]


class Attempts:
    def __init__(self) -> None:
        self._by_key: dict[str, Attempt] = {}
        self._state: State | None = None

    async def keep_in(self, state: State) -> None:
        self._state = state
        await self.recall()

    async def recall(self) -> None:
        """Also those of the gateway that was sending before this one."""
        if self._state:
            self._by_key = _parsed(await self._state.get(_STORED)) | self._by_key

    async def begin(self, key: str, attempt: Attempt) -> None:
        """Stored before the request leaves, since a crash in mid-send is what it is most needed for."""
        if self._by_key.get(key) == attempt:
            return
        self._by_key.pop(key, None)
        self._by_key[key] = attempt
        for oldest in list(self._by_key)[:-_KEPT]:
            del self._by_key[oldest]
        if self._state is None:
            return
        try:
            await self._state.change(_STORED, self._added_to)
        except Exception:
            log.exception("Discord attempt not stored", key=key)

    def _added_to(self, stored: str | None) -> str:
        latest = list((_parsed(stored) | self._by_key).items())[-_KEPT:]
        return json.dumps({key: list(vars(attempt).values()) for key, attempt in latest})

    def arrived(self, key: str, message: Json) -> None:
        attempt = self._by_key.get(key)
        if attempt and attempt.chat == str(message.get("channel_id", attempt.chat)):
            attempt.message_id = str(message["id"])

    def known(self, key: str) -> Delivered | None:
        attempt = self._by_key.get(key)
        return Delivered(attempt.chat, attempt.message_id) if attempt and attempt.message_id else None

    def recognise(self, key: str, chat: str, ours: Sequence[Json]) -> Delivered | None:
        """Pick the send out of the messages that the bot has posted since, oldest first."""
        if certain := next((each for each in ours if str(each.get("nonce")) == key), None):
            return Delivered(chat, str(certain["id"]))
        attempt = self._by_key.get(key)
        if attempt is None or attempt.chat != chat:
            return None
        taken = {each.message_id for each in self._by_key.values()}
        alike = [each for each in ours if _looks_like(each, attempt) and str(each["id"]) not in taken]
        # Other unsettled sends may have had the same text. It is proof only if there is one for each.
        rivals = [each for each, other in self._by_key.items() if other == attempt]
        return Delivered(chat, str(alike[rivals.index(key)]["id"])) if len(alike) >= len(rivals) else None


def _parsed(stored: str | None) -> dict[str, Attempt]:
    return {key: Attempt(*fields) for key, fields in json.loads(stored or "{}").items()}


def _looks_like(message: Json, attempt: Attempt) -> bool:
    sizes = [each.get("size") for each in message.get("attachments") or ()]
    is_anothers = message.get("nonce") is not None
    return not is_anothers and fingerprint(message.get("content") or "", sizes) == attempt.fingerprint
