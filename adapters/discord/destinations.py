"""Finds the channel that a target stands for, opening a direct chat or a thread on first need."""

from dataclasses import dataclass
from typing import Final, TypeVar

import discord

from adapters.discord.bot import Bot
from adapters.discord.failures import THREAD_EXISTS, classify, is_bad_token
from adapters.discord.markdown import words_of
from adapters.discord.transport import RequestFailed
from adapters.outbound import Target
from adapters.text import shortened
from config.addresses import Address

T = TypeVar("T")

_REMEMBERED = 512
_MAX_THREAD_NAME = 100
_UNNAMED_THREAD = "Footnotes"
_ARCHIVE_AFTER_MINUTES: Final = 1440


@dataclass(frozen=True)
class Spot:
    channel: str
    reply_to: str | None = None


class Destinations:
    """Nothing here posts, and each request is safe to repeat."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._direct_chats: dict[str, str] = {}
        self._has_thread: dict[str, bool] = {}

    async def channel(self, address: Address) -> str:
        if not (person := address.person):
            return address.topic or address.chat
        if not (chat := self._direct_chats.get(person)):
            opened = await self._bot.http.start_private_message(person)
            chat = _remember(self._direct_chats, person, str(opened["id"]))
        return chat

    async def spots(self, target: Target) -> list[Spot]:
        """Where to post, best first. A later one is for when Discord refuses those before it."""
        channel, root = await self.channel(target.address), target.thread
        if root is None or root == channel:
            return [Spot(channel)]
        may_branch = not (target.address.person or target.address.topic)
        # A thread has the id of the message that it was started from.
        thread = [Spot(root)] if may_branch and await self._ensure_thread(channel, root) else []
        return [*thread, Spot(channel, root)]

    async def _ensure_thread(self, channel: str, root: str) -> bool:
        if root in self._has_thread:
            return self._has_thread[root]
        try:
            await self._start_thread(channel, root)
        except discord.HTTPException as error:
            if not 400 <= error.status < 500 or is_bad_token(classify(error)):
                raise
            return _remember(self._has_thread, root, error.code == THREAD_EXISTS)
        return _remember(self._has_thread, root, True)

    async def _start_thread(self, channel: str, root: str) -> None:
        try:
            message = await self._bot.http.get_message(channel, root)
        except RequestFailed:
            name = ""  # a name is not worth holding up the message
        else:
            if message.get("thread"):
                return
            name = shortened(words_of(message.get("content") or ""), _MAX_THREAD_NAME)
        await self._bot.http.start_thread_with_message(
            channel, root, name=name or _UNNAMED_THREAD, auto_archive_duration=_ARCHIVE_AFTER_MINUTES
        )


def _remember(memory: dict[str, T], key: str, value: T) -> T:
    memory[key] = value
    if len(memory) > _REMEMBERED:
        del memory[next(iter(memory))]
    return value
