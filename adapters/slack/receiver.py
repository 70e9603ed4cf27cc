"""The Bolt app: what Slack sends is stored first, and only then acknowledged."""

import logging
import re
from typing import Any

import structlog
from aiohttp import web
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult

from adapters.failures import not_stored
from adapters.inbound import Ack
from adapters.message import Message, paragraph_of
from adapters.port import Host
from adapters.slack.api import WebApi
from adapters.slack.audiences import Audiences
from adapters.slack.fields import Fields
from adapters.slack.payloads import Arrival, read_command, read_form, read_message, read_press
from adapters.slack.render import Json, render
from adapters.slack.replies import Replies, ephemeral
from config.clock import Clock
from config.phrases import say

_ANY = re.compile("")

log = structlog.get_logger()


class Receiver:
    def __init__(self, api: WebApi, host: Host, clock: Clock, *, signing_secret: str, language: str) -> None:
        self._api = api
        self._host = host
        self._language = language
        self._audiences = Audiences(api, clock)
        self._replies = Replies(api, language)
        self._warned_of_signatures = False
        self._app = _bolt_app(api, signing_secret)
        self._app.command(_ANY)(self._on_command)
        self._app.event(_ANY)(self._on_message)
        self._app.block_action(_ANY)(self._on_press)
        self._app.view_submission(_ANY)(self._on_form)

    async def close(self) -> None:
        self._audiences.close()
        await self._replies.close()

    async def from_socket(self, payload: dict[str, Any]) -> BoltResponse:
        return await self._app.async_dispatch(AsyncBoltRequest(body=payload, mode="socket_mode"))

    async def from_http(self, request: web.Request) -> web.Response:
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return web.Response(status=400)  # Bolt reads into a body before it checks the signature
        response = await self._app.async_dispatch(parsed)
        # Anybody can send a wrong signature, so it is no reason to report the platform as down.
        if response.status == 401 and not self._warned_of_signatures:
            self._warned_of_signatures = True
            log.warning("a request was refused", why=str(say("slack.bad_signature")))
        return await to_aiohttp_response(response)

    async def _on_command(self, body: Json) -> BoltResponse:
        return await self._receive(read_command(Fields(body)), answers_inline=True)

    async def _on_message(self, body: Json) -> BoltResponse:
        bot = self._api.identity.user if self._api.identity else None
        commands = [command.name for command in self._host.commands]
        return await self._receive(read_message(Fields(body), bot, commands))

    async def _on_press(self, body: Json) -> BoltResponse:
        return await self._receive(read_press(Fields(body)))

    async def _on_form(self, body: Json) -> BoltResponse:
        return await self._receive(read_form(Fields(body)))

    async def _receive(self, arrival: Arrival | None, *, answers_inline: bool = False) -> BoltResponse:
        if arrival is None:
            return BoltResponse(status=200)
        ack = await self._store(arrival)
        if ack is None:
            return BoltResponse(status=500)
        if answers_inline and ack.message and not ack.prompt:
            first, *rest = render(ack.message)
            self._replies.add(arrival, rest)
            return BoltResponse(status=200, body=ephemeral(first))
        if arrival.reply == "message":
            await self._replies.show(arrival, ack)
        return BoltResponse(status=200)

    async def _store(self, arrival: Arrival) -> Ack | None:
        audience = arrival.audience or await self._audiences.of(arrival.channel)
        try:
            return await self._host.inbox.accept(arrival.inbound(audience))
        except Exception:
            log.exception("an event from Slack was not stored", key=arrival.key)
        if arrival.reply == "message":  # Slack sends a message again, but never a command or a press
            self._replies.add(arrival, render(Message((paragraph_of(not_stored(), self._language),))))
        return None


def _bolt_app(api: WebApi, signing_secret: str) -> AsyncApp:
    """Bolt verifies and routes. It holds no token, so it can call nothing that `WebApi` does not see."""
    # Its warnings are about tokens and OAuth settings in the environment, which it is right not to use.
    logger = logging.getLogger("slack_bolt.app")
    logger.setLevel(logging.ERROR)
    return AsyncApp(
        name=logger.name,
        logger=logger,
        client=api.client(),
        signing_secret=signing_secret,
        authorize=_authorized,
        process_before_response=True,  # or it would acknowledge an event before we have stored it
        ignoring_self_events_enabled=False,
        attaching_function_token_enabled=False,
        attaching_conversation_kwargs_enabled=False,
    )


async def _authorized() -> AuthorizeResult:
    return AuthorizeResult(enterprise_id=None, team_id=None)
