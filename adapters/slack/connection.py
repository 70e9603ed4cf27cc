"""Socket Mode: one connection kept open, and the truth about it."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from slack_bolt import BoltResponse
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from adapters.connection import Backoff, Conditions
from adapters.outbound import Refused, RetryLater
from adapters.slack.api import WebApi
from adapters.slack.failures import CallFailed, Failure
from config.clock import Clock
from config.phrases import say

Dispatch = Callable[[dict[str, Any]], Awaitable[BoltResponse]]

AFTER_REFUSAL = 300
"""Seconds. A refused token can come back to life when the app is installed again."""
_STEADY_AFTER = 30
_FLAPS = 3
_HANDSHAKE_SECONDS = 10
_FAREWELL_SECONDS = 3


def wait_after(failure: Failure, backoff: Backoff) -> float:
    match failure:
        case Refused():
            return AFTER_REFUSAL
        case RetryLater(after=float(named)):
            return max(named, backoff.next_wait())
        case _:
            return backoff.next_wait()


class _Socket(SocketModeClient):
    """The SDK's client for the life of one connection. Left to reconnect, it would hide why it cannot."""

    def __init__(self, api: WebApi, address: str, dispatch: Dispatch) -> None:
        super().__init__(app_token="", web_client=api.client(), ping_interval=max(1, api.timeout / 3))
        self.proxy = api.proxy
        self.wss_uri = address
        self.socket_mode_request_listeners.append(self._handle)
        self._dispatch = dispatch
        self._spent = asyncio.Event()
        self._unanswered: set[asyncio.Task[None]] = set()

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        """The SDK calls this on a `disconnect` frame, on a close, and when its pings go unanswered."""
        self._spent.set()

    async def until_spent(self) -> None:
        # A connection that just breaks is otherwise noticed only at the next ping.
        while not self._spent.is_set() and await self.is_connected():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._spent.wait(), 1)

    async def retire(self) -> None:
        """Close, once what came in on this connection has been acknowledged on it."""
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_FAREWELL_SECONDS):
                    if self._unanswered:
                        await asyncio.wait(self._unanswered)
                    await self.disconnect()  # type: ignore[no-untyped-call]
        finally:
            for task in self._unanswered:
                task.cancel()
            await self.aiohttp_client_session.close()
            await self.close()  # type: ignore[no-untyped-call]

    async def _handle(self, _: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        task = asyncio.create_task(self._answer(request))
        self._unanswered.add(task)
        task.add_done_callback(self._unanswered.discard)
        await task

    async def _answer(self, request: SocketModeRequest) -> None:
        response = await self._dispatch(request.payload)
        if response.status == 200:
            payload = json.loads(response.body) if response.body else None
            await self.send_socket_mode_response(SocketModeResponse(request.envelope_id, payload))


class SocketMode:
    def __init__(self, api: WebApi, dispatch: Dispatch, conditions: Conditions, clock: Clock) -> None:
        self._api = api
        self._dispatch = dispatch
        self._conditions = conditions
        self._clock = clock
        self._backoff = Backoff()
        self._sockets: list[_Socket] = []

    async def run(self) -> None:
        """Until cancelled. Slack warns before it closes, so a new connection opens before the old ends."""
        short_lived = 0
        try:
            while True:
                await self._connect()
                opened = self._clock.monotonic()
                await self._retire(self._sockets[:-1])
                await self._sockets[-1].until_spent()
                short_lived = short_lived + 1 if self._clock.monotonic() - opened < _STEADY_AFTER else 0
                if short_lived >= _FLAPS:
                    self._conditions.down("inbound", why=say("slack.socket_keeps_closing"))
                    await self._clock.sleep(self._backoff.next_wait())
                else:
                    self._backoff.reset()
        finally:
            await self._retire(self._sockets[:])

    async def _connect(self) -> None:
        while True:
            try:
                await self._open()
            except CallFailed as failed:
                self._conditions.down("inbound", why=failed.failure.why)
                await self._clock.sleep(wait_after(failed.failure, self._backoff))
            else:
                self._conditions.up("inbound")
                return

    async def _open(self) -> None:
        socket = _Socket(self._api, await self._api.socket_address(), self._dispatch)
        self._sockets.append(socket)
        try:
            async with asyncio.timeout(_HANDSHAKE_SECONDS):
                await socket.connect()  # type: ignore[no-untyped-call]
        except TimeoutError:
            await self._retire([socket])
            raise CallFailed(RetryLater(say("slack.socket_unreachable"))) from None

    async def _retire(self, sockets: list[_Socket]) -> None:
        for socket in sockets:
            self._sockets.remove(socket)
            await socket.retire()
