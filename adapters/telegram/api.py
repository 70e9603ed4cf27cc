"""The connection to the Bot API. Every call is one attempt."""

import re
from typing import Any

from telegram import Bot
from telegram.request import HTTPXRequest

from adapters.telegram.failures import Failure, MalformedToken, classify, reason
from adapters.telegram.wire import User
from config.phrases import Phrase
from config.secrets import Secrets
from config.tls import trusting_context

_TOKEN = re.compile(r"[0-9]+:[A-Za-z0-9_-]+")


class Client(Bot):
    __slots__ = ()

    async def ask(self, method: str, **arguments: object) -> Any:
        """The result as plain JSON. `do_api_request` does the same, but warns of each method it knows."""
        held = arguments.get("timeout")
        patience = (self.request.read_timeout or 0) + (held if isinstance(held, int) else 0)
        return await self._post(method, arguments, read_timeout=patience)


class Api:
    def __init__(self, url: str, secrets: Secrets, timeout: float) -> None:
        self._url = url.rstrip("/")
        self._secrets = secrets
        self._timeout = timeout
        self._bot: Client | None = None

    @property
    def bot(self) -> Client:
        """Made at its first use, so that a malformed token fails a call and not the start."""
        if self._bot is None:
            token, seconds = checked_token(self._secrets), self._timeout
            request = HTTPXRequest(
                connect_timeout=seconds,
                pool_timeout=seconds,
                read_timeout=seconds,
                write_timeout=seconds,
                media_write_timeout=seconds,
                httpx_kwargs={"verify": trusting_context()},
            )
            self._bot = Client(token, f"{self._url}/bot", f"{self._url}/file/bot", request, request)
        return self._bot

    async def identity(self) -> User:
        return User.model_validate(await self.bot.ask("getMe"))

    def explain(self, error: Exception) -> Failure:
        return classify(error, self._secrets.redact)

    def why(self, error: Exception) -> Phrase:
        return reason(self.explain(error))

    async def close(self) -> None:
        bot, self._bot = self._bot, None
        if bot is not None:
            await bot.request.shutdown()


def checked_token(secrets: Secrets) -> str:
    if not _TOKEN.fullmatch(token := secrets.telegram_bot_token or ""):
        raise MalformedToken
    return token
