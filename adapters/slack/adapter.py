"""The port, put together from the parts of this package."""

import asyncio
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import structlog
from aiohttp import web

from adapters.connection import REQUEST_TIMEOUT, Backoff, Conditions
from adapters.failures import timed_out
from adapters.inbound import Attachment
from adapters.message import File, Message
from adapters.outbound import Delivered, Pace, Part, Refused, SendResult, Target
from adapters.port import Health, Host
from adapters.slack.api import WebApi
from adapters.slack.audiences import ask_audience
from adapters.slack.connection import AFTER_REFUSAL, SocketMode, wait_after
from adapters.slack.diagnosis import check_live, check_secrets
from adapters.slack.failures import CallFailed, Failure
from adapters.slack.files import Files
from adapters.slack.manifest import EVENTS_PATH
from adapters.slack.messages import Messages
from adapters.slack.receiver import Receiver
from adapters.slack.render import render
from adapters.slack.tokens import bot_token_problem, inbound_problem
from config.addresses import Address
from config.clock import Clock
from config.findings import Finding
from config.phrases import say
from config.secrets import Secrets
from config.settings import Settings

_Side = Literal["inbound", "outbound"]

_CHECK_SECONDS = 10
_RECHECK_SECONDS = 30

log = structlog.get_logger()


class SlackAdapter:
    """Socket Mode when there is an app token, and otherwise HTTP."""

    platform = "slack"
    pace = Pace(in_chat=1, between_edits=60 / 50)

    def __init__(
        self, settings: Settings, secrets: Secrets, clock: Clock, *, timeout: float = REQUEST_TIMEOUT
    ) -> None:
        self._settings = settings
        self._secrets = secrets
        self._clock = clock
        self._api = WebApi(settings.slack.api_url, secrets, timeout)
        self._messages = Messages(self._api)
        self._files = Files(self._api, self._messages)
        self._conditions = Conditions(self.platform)
        self._receiver: Receiver | None = None
        self._running: asyncio.Task[None] | None = None
        self._check_failure: Failure | None = None
        if problem := inbound_problem(secrets):
            self._conditions.down("inbound", why=problem)
        if problem := bot_token_problem(secrets):
            self._conditions.down("outbound", why=problem)

    def is_group(self, address: Address) -> bool:
        return not address.chat.startswith(("@", "D"))

    async def is_public(self, address: Address) -> bool:
        return self.is_group(address) and await ask_audience(self._api, address.chat) == "public"

    async def start(self, host: Host) -> None:
        self._files.state = host.state
        if not inbound_problem(self._secrets):
            secret, language = self._secrets.slack_signing_secret or "", self._settings.chat.language
            self._receiver = Receiver(self._api, host, self._clock, signing_secret=secret, language=language)
        self._running = asyncio.create_task(self._run(host))
        self._running.add_done_callback(self._report_crash)

    async def stop(self) -> None:
        running, receiver = self._running, self._receiver
        self._running = self._receiver = None
        if running:
            running.cancel()
            await asyncio.wait([running])
        if receiver:
            await receiver.close()
        await self._api.close()

    def health(self) -> Health:
        return self._conditions.health()

    def render(self, message: Message) -> list[Part]:
        return render(message)

    async def send(self, part: Part, target: Target, key: str) -> SendResult:
        return self._conditions.observe(await self._messages.post(part, target, key))

    async def edit(self, sent: Delivered, part: Part) -> SendResult:
        return self._conditions.observe(await self._messages.edit(sent, part))

    async def upload(self, file: File, target: Target, key: str) -> SendResult:
        return self._conditions.observe(await self._files.upload(file, target, key))

    async def download(self, attachment: Attachment, max_bytes: int) -> bytes:
        return await self._files.download(attachment, max_bytes)

    async def find_sent(self, target: Target, key: str, since: datetime) -> Delivered | None:
        try:
            return await self._files.find(target, key) or await self._messages.find(target, key, since)
        except CallFailed as failed:
            log.info("Slack could not be asked about an uncertain delivery", why=str(failed))
            return None

    def http_routes(self) -> Sequence[web.RouteDef]:
        return [] if self._secrets.slack_app_token else [web.post(EVENTS_PATH, self._serve)]

    async def diagnose(self, destinations: Sequence[Address], *, live: bool) -> list[Finding]:
        findings = [check_secrets(self._secrets, self._settings.server.public_url)]
        if live and not bot_token_problem(self._secrets):
            findings += await check_live(self._api, self._secrets, destinations)
        return findings

    async def _serve(self, request: web.Request) -> web.Response:
        # A command that is taken while Slack refuses the token could never be answered.
        if self._receiver is None or isinstance(self._check_failure, Refused):
            return web.Response(status=503)
        return await self._receiver.from_http(request)

    async def _run(self, host: Host) -> None:
        await self._check_token()
        while isinstance(self._check_failure, Refused):
            if self._receiver:
                self._conditions.down("inbound", why=self._check_failure.why)
            await self._clock.sleep(AFTER_REFUSAL)
            await self._check_token()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._watch_for_recovery())
            if self._receiver and self._secrets.slack_app_token:
                socket = SocketMode(self._api, self._receiver.from_socket, self._conditions, self._clock)
                await self._conditions.hold_the_line(host, socket.run)

    def _report_crash(self, running: asyncio.Task[None]) -> None:
        if not running.cancelled():
            log.error("the Slack adapter stopped", exc_info=running.exception())
            self._conditions.down("inbound", why=say("slack.crashed"))

    async def _watch_for_recovery(self) -> None:
        """Otherwise only a send would show that Slack is back, and there may be nothing to send."""
        backoff = Backoff()
        while True:
            if self._check_failure:
                await self._clock.sleep(wait_after(self._check_failure, backoff))
            else:
                backoff.reset()
                await self._clock.sleep(_RECHECK_SECONDS)
            if self._check_failure or self.health().outbound.state == "down":
                await self._check_token()

    async def _check_token(self) -> None:
        try:
            async with asyncio.timeout(_CHECK_SECONDS):
                await self._api.identify()
            self._check_failure = None
        except TimeoutError:
            self._check_failure = timed_out(self.platform)
        except CallFailed as failed:
            self._check_failure = failed.failure
        # Over HTTP there is no connection to look at, so this check speaks for both directions.
        is_called = self._receiver and not self._secrets.slack_app_token
        sides: tuple[_Side, ...] = ("inbound", "outbound") if is_called else ("outbound",)
        if self._check_failure:
            self._conditions.down(*sides, why=self._check_failure.why)
        else:
            self._conditions.up(*sides)
