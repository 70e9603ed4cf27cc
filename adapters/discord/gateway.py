"""Keeps the gateway socket open.

discord.py speaks the protocol. The loop around it is ours, since `Client.connect` cannot be given an
address, reconnects without a pause, and knows nothing of earlier processes' logins.
"""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass

import aiohttp
import discord
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from yarl import URL

from adapters.connection import Backoff
from adapters.discord.bot import Bot
from adapters.discord.failures import classify, is_bad_token
from adapters.discord.logins import LoginAllowance
from adapters.discord.transport import Json, RequestFailed, is_discords_own
from config.clock import Clock
from config.phrases import Phrase, say

_AUTHENTICATION_FAILED = 4004
_INTENTS_REFUSED = (4013, 4014)
_SHARD_OR_VERSION_REFUSED = (4010, 4011, 4012)
_SESSION_LOST = (4003, 4007, 4009)
_STABLE_SECONDS = 30
_BRIEF_CONNECTIONS = 5
_SPARE_SESSIONS = 5
_SILENT_HEARTBEATS = 1.5


@dataclass(frozen=True)
class Session:
    id: str
    sequence: int | None
    url: URL


class Gateway:
    """`report` is told the trouble, or None once events are flowing."""

    def __init__(
        self, bot: Bot, logins: LoginAllowance, clock: Clock, report: Callable[[Phrase | None], None]
    ) -> None:
        self._bot, self._logins, self._clock, self._report = bot, logins, clock, report
        self._session: Session | None = None
        self._up_since: float | None = None
        bot.subscribe(self._established, "READY", "RESUMED")

    async def run(self) -> None:
        """Returns only when trying again cannot help."""
        backoff = Backoff(first=0.25)
        while True:
            self._up_since = None
            try:
                await self._listen(await self._open())
            except Exception as error:  # noqa: BLE001 - whatever ended one connection, the next is tried
                if why := _fatal(error):
                    self._report(why)
                    return
                await self._pause_after(error, backoff)

    async def _pause_after(self, error: Exception, backoff: Backoff) -> None:
        if self._up_since is not None and self._clock.monotonic() - self._up_since > _STABLE_SECONDS:
            backoff.reset()
        # Discord ends connections as a routine. Trouble is one that cannot be remade, or never lasts.
        if self._up_since is None or backoff.failures >= _BRIEF_CONNECTIONS:
            self._report(_trouble(error))
        named = error.retry_after if isinstance(error, discord.RateLimited) else 0
        await self._clock.sleep(max(named, backoff.next_wait()))

    def _established(self, _: Json) -> None:
        self._up_since = self._clock.monotonic()
        self._report(None)

    async def _open(self) -> DiscordWebSocket:
        if session := self._session:
            try:
                return await self._connect(session.url, session)
            except RequestFailed:
                # The host that held the session may be gone. The general one resumes it or says no.
                return await self._connect(await self._address(), session)
        await self._hold_back(await self._logins.wait_needed())
        url = await self._address()
        await self._logins.spend()
        return await self._connect(url, None)

    async def _connect(self, url: URL, session: Session | None) -> DiscordWebSocket:
        return await DiscordWebSocket.from_client(
            self._bot,
            initial=True,  # or the SDK adds a pause of its own
            gateway=url,
            resume=session is not None,
            session=session.id if session else None,
            sequence=session.sequence if session else None,
        )

    async def _address(self) -> URL:
        try:
            answer = await self._bot.call("GET", "/gateway/bot")
            url = URL(answer["url"])
        except (discord.HTTPException, KeyError) as error:
            if is_bad_token(classify(error)):
                raise
            if is_discords_own(self._bot.api_url):
                return DiscordWebSocket.DEFAULT_GATEWAY
            api = URL(self._bot.api_url)
            return api.with_scheme("wss" if api.scheme == "https" else "ws").with_path("/gateway")
        # Discord's own count includes the sessions of other installations that use this token.
        limit = answer.get("session_start_limit") or {}
        if not self._session and limit.get("remaining", math.inf) < _SPARE_SESSIONS:
            await self._hold_back(limit.get("reset_after", 0) / 1000)
        return url

    async def _hold_back(self, seconds: float) -> None:
        if seconds > 0:
            self._report(say("discord.too_many_logins", minutes=math.ceil(seconds / 60)))
            await self._clock.sleep(seconds)

    async def _listen(self, socket: DiscordWebSocket) -> None:
        if socket._keep_alive and (interval := socket._keep_alive.interval):
            # Each heartbeat is answered, so a longer silence is a dead line. The SDK assumes 60 seconds.
            socket._max_heartbeat_timeout = interval * _SILENT_HEARTBEATS
        try:
            while True:
                await socket.poll_event()
        except asyncio.CancelledError:
            await socket.close(code=1000)  # this code ends the session, and the bot shows as offline
            raise
        except Exception:
            is_lost = socket.socket.close_code in _SESSION_LOST
            resumable = None if is_lost else socket.session_id
            self._session = Session(resumable, socket.sequence, socket.gateway) if resumable else None
            await socket.close()
            raise


def _fatal(error: Exception) -> Phrase | None:
    if isinstance(error, discord.ConnectionClosed):
        if error.code == _AUTHENTICATION_FAILED:
            return say("discord.bad_token")
        if error.code in _INTENTS_REFUSED:
            return say("discord.intents_refused", code=error.code)
        if error.code in _SHARD_OR_VERSION_REFUSED:
            return say("discord.closed", code=error.code)
    failure = classify(error)
    return failure.why if is_bad_token(failure) else None


def _trouble(error: Exception) -> Phrase:
    if isinstance(error, ReconnectWebSocket | discord.ConnectionClosed | aiohttp.WSServerHandshakeError):
        return say("discord.reconnecting")
    return classify(error).why
