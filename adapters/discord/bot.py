"""A discord.py client that keeps nothing and hands on the raw events that were asked for."""

from collections.abc import Callable
from typing import Any

import discord
import structlog
from discord.http import Route

from adapters.discord.permissions import INTENTS
from adapters.discord.transport import Json, Transport

log = structlog.get_logger()


class Bot(discord.Client):
    def __init__(self, api_url: str, token: str, timeout: float) -> None:
        # Otherwise every start warns of missing libraries for voice.
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        super().__init__(intents=INTENTS, max_messages=None)
        self.api_url, self.token = api_url, token
        self.http = self._connection.http = Transport(api_url, token, timeout)
        # The SDK's parsers fill its caches of members, messages, emoji and more.
        self._connection.parsers.clear()

    def subscribe(self, handler: Callable[[Json], None], *events: str) -> None:
        """An event has one handler. It runs in the socket's loop, so it must not block."""

        def guarded(payload: Json) -> None:
            try:
                handler(payload)
            except Exception:
                log.exception("Discord event not understood", events=events)

        self._connection.parsers.update(dict.fromkeys(events, guarded))

    async def call(self, method: str, path: str, body: Any = None, /, **ids: str) -> Any:
        return await self.http.request(Route(method, path, **ids), json=body)

    async def own_id(self) -> str:
        return str(self.user.id if self.user else (await self.call("GET", "/users/@me"))["id"])
