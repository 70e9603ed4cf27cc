"""Lets Telegram call us with each update."""

import hashlib
import hmac
import re
from dataclasses import dataclass, field
from typing import NoReturn

from aiohttp import web
from telegram.error import BadRequest

from adapters.telegram.api import checked_token
from adapters.telegram.intake import Intake
from adapters.telegram.line import Line
from adapters.telegram.wire import UPDATE_KINDS, WebhookInfo
from config.errors import ConfigError
from config.phrases import Phrase, say
from config.secrets import Secrets

PATH = "/telegram/webhook"
_SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
_SECRET = re.compile(r"[A-Za-z0-9_-]{1,256}")
_CHECK_EVERY = 60
_RECENT_ERROR_SECONDS = 300


@dataclass(frozen=True)
class Endpoint:
    url: str
    secret: str = field(repr=False)

    @classmethod
    def of(cls, public_url: str | None, secrets: Secrets) -> "Endpoint":
        if not public_url:
            raise ConfigError(say("telegram.no_public_url"))
        token = checked_token(secrets).encode()
        secret = secrets.telegram_webhook_secret or hmac.new(token, PATH.encode(), hashlib.sha256).hexdigest()
        if not _SECRET.fullmatch(secret):
            raise ConfigError(say("telegram.secret_malformed"))
        return cls(public_url.rstrip("/") + PATH, secret)

    def trouble(self, info: WebhookInfo, now: float) -> Phrase | None:
        """A webhook that is not called looks like a quiet day from here, so Telegram's view counts."""
        if info.url != self.url:
            return say("telegram.webhook_elsewhere" if info.url else "telegram.webhook_unset")
        if info.pending_update_count and now - info.last_error_date < _RECENT_ERROR_SECONDS:
            return say("telegram.webhook_failing", url=self.url, detail=info.last_error_message)
        return None


class Webhook:
    def __init__(self, line: Line, public_url: str | None, secrets: Secrets) -> None:
        self._line = line
        self._public_url = public_url
        self._secrets = secrets
        self._intake: Intake | None = None

    def endpoint(self) -> Endpoint:
        return Endpoint.of(self._public_url, self._secrets)

    async def listen(self, intake: Intake) -> NoReturn:
        self._intake = intake
        try:
            await self._line.persist(self._register)
            while True:
                await self._line.clock.sleep(_CHECK_EVERY)
                await self._line.persist(self._check)
        finally:
            # The webhook stays set, so that Telegram keeps what is sent while we are down.
            self._intake = None

    async def receive(self, request: web.Request) -> web.Response:
        if not self._is_from_telegram(request):
            return web.Response(status=401)
        try:
            raw = await request.json()
        except (ValueError, LookupError, RecursionError):
            return web.Response(status=400)
        is_done = self._intake is not None and await self._intake.take(raw)
        return web.Response(status=200 if is_done else 503)

    def _is_from_telegram(self, request: web.Request) -> bool:
        try:
            secret = self.endpoint().secret
        except ConfigError:
            return False
        given = request.headers.get(_SECRET_HEADER, "")
        return given.isascii() and hmac.compare_digest(given, secret)

    async def _register(self) -> None:
        endpoint = self.endpoint()
        try:
            await self._line.api.bot.set_webhook(
                endpoint.url, allowed_updates=UPDATE_KINDS, secret_token=endpoint.secret
            )
        except BadRequest as error:
            raise ConfigError(
                say("telegram.webhook_refused", url=endpoint.url, detail=error.message)
            ) from None
        self._line.conditions.up("inbound")

    async def _check(self) -> None:
        info = WebhookInfo.model_validate(await self._line.api.bot.ask("getWebhookInfo"))
        if not info.url:
            await self._register()
        elif why := self.endpoint().trouble(info, self._line.clock.now().timestamp()):
            self._line.conditions.down("inbound", why=why)
        else:
            self._line.conditions.up("inbound")
