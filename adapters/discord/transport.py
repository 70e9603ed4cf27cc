"""discord.py's routes over a transport that makes one attempt.

The SDK's own `request` resends after a 5xx and sleeps through rate limits, with no switch for either,
and takes its address from a class attribute that the whole process shares.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import aiohttp
import discord
from discord.gateway import DiscordClientWebSocketResponse
from discord.http import HTTPClient, Route
from discord.utils import MISSING

from adapters.connection import proxy_for

Json = dict[str, Any]
"""A payload as Discord wrote it. The SDK's models insist on fields that we never read."""

RequestFailed = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)

UNNAMED_WAIT = 60.0
_CLOSING_SECONDS = 2.0


class Transport(HTTPClient):
    def __init__(self, api_url: str, token: str, timeout: float) -> None:
        super().__init__(MISSING)
        self.token = token
        self._api_url = api_url.rstrip("/")
        # Connecting gives up first, because only that failure proves that nothing was sent.
        self._timeout = aiohttp.ClientTimeout(total=timeout, connect=timeout * 0.75)
        self._session: aiohttp.ClientSession | None = None

    def _open_session(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": self.user_agent},
                proxy=proxy_for(self._api_url),
                timeout=self._timeout,
                ws_response_class=DiscordClientWebSocketResponse,
            )
        return self._session

    async def request(
        self,
        route: Route,
        *,
        files: Sequence[discord.File] | None = None,
        form: Iterable[Json] | None = None,
        **arguments: Any,
    ) -> Any:
        async with self._open_session().request(
            route.method,
            self._api_url + route.url.removeprefix(Route.BASE),
            headers={"Authorization": f"Bot {self.token}"},
            params=arguments.get("params"),
            json=arguments.get("json"),
            data=_multipart(form) if form else None,
            allow_redirects=False,
        ) as response:
            return await _answer(response)

    async def static_login(self, token: str) -> Any:
        return await self.request(Route("GET", "/users/@me"))

    async def ws_connect(self, url: str, *, compress: int = 0) -> aiohttp.ClientWebSocketResponse:
        closing = aiohttp.ClientWSTimeout(ws_close=_CLOSING_SECONDS)
        return await self._open_session().ws_connect(url, max_msg_size=0, autoclose=False, timeout=closing)

    async def close(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()


def is_discords_own(api_url: str) -> bool:
    """Whether Discord's other hosts may be contacted too."""
    return api_url.lower().startswith("https://discord.com/")


def _multipart(fields: Iterable[Json]) -> aiohttp.FormData:
    form = aiohttp.FormData(quote_fields=False)  # Discord does not undo the quoting of a file's name
    for field in fields:
        form.add_field(**field)
    return form


async def _answer(response: aiohttp.ClientResponse) -> Any:
    if response.status == 204:
        return None
    try:
        body = json.loads(await response.read())
    except ValueError:
        body = None
    if response.status < 300 and isinstance(body, dict | list):
        return body
    error = body if isinstance(body, dict) else {}
    if response.status == 429:
        raise discord.RateLimited(_wait(error.get("retry_after"), response.headers.get("Retry-After")))
    raise discord.HTTPException(response, error)


def _wait(*named: Any) -> float:
    """Discord names the wait in the body. The proxy in front of it has only the header."""
    for seconds in named:
        with suppress(TypeError, ValueError):
            return max(0.0, float(seconds))
    return UNNAMED_WAIT
