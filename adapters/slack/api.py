"""Slack's Web API, one attempt at a time."""

import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from adapters.connection import proxy_for
from adapters.failures import connection_lost, could_not_connect, timed_out, unclear_answer
from adapters.outbound import Refused
from adapters.slack.failures import CallFailed, classify
from adapters.slack.fields import Fields
from adapters.slack.tokens import bot_token_problem
from config.phrases import say
from config.secrets import Secrets

Request = Callable[[AsyncWebClient], Awaitable[AsyncSlackResponse]]


@dataclass(frozen=True)
class Identity:
    user: str
    name: str
    workspace: str
    scopes: frozenset[str] | None
    """None when Slack did not list them."""


class WebApi:
    """Nothing is sent twice, and every failure leaves as `CallFailed`."""

    def __init__(self, api_url: str, secrets: Secrets, timeout: float) -> None:
        self._api_url = api_url
        self._secrets = secrets
        self.timeout = timeout
        self.identity: Identity | None = None
        """What `identify` last learned."""

    @cached_property
    def proxy(self) -> str | None:
        """HTTPS_PROXY, unless NO_PROXY names the API. Left alone, the SDK ignores NO_PROXY."""
        return proxy_for(self._api_url) if self._api_url.startswith("https:") else None

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        # Connecting gives up first, because only then is it certain that nothing was sent.
        timeout = aiohttp.ClientTimeout(total=self.timeout, connect=self.timeout / 2)
        return aiohttp.ClientSession(timeout=timeout, cookie_jar=aiohttp.DummyCookieJar())

    async def close(self) -> None:
        if session := vars(self).pop("_session", None):
            await session.close()

    @property
    def authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._secrets.slack_bot_token}"}

    def is_slack(self, address: str) -> bool:
        """Whether an address from a payload is Slack's own, or on the server that `api_url` names."""
        try:
            url, api = URL(address), URL(self._api_url)
            is_api = (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port)
            is_own = (url.scheme, url.port) == ("https", 443) and f".{url.host}".endswith(".slack.com")
            return (is_api or is_own) and "@" not in url.raw_authority
        except ValueError:
            return False

    def client(self, token: str | None = None) -> AsyncWebClient:
        client = AsyncWebClient(token, self._api_url, session=self._session, retry_handlers=[])
        client.proxy = self.proxy
        return client

    async def call(self, request: Request) -> Fields:
        return Fields((await self._as_bot(request)).data)

    async def post(self, url: str, content: bytes, media_type: str) -> None:
        """To an address that Slack handed out for one purpose. It needs no token, and gets none."""
        headers = {"Content-Type": media_type}
        with _failures_translated():
            async with self._session.post(
                url, data=content, headers=headers, proxy=self.proxy, allow_redirects=False
            ) as response:
                status = response.status
        if status != 200:
            raise _answered(response)

    async def identify(self) -> Identity:
        response = await self._as_bot(lambda client: client.auth_test())
        answer, granted = Fields(response.data), response.headers.get("x-oauth-scopes")
        self.identity = Identity(
            user=answer.text("user_id"),
            name=answer.text("user") or answer.text("user_id"),
            workspace=answer.text("team") or answer.text("team_id"),
            scopes=None if granted is None else frozenset(granted.replace(",", " ").split()),
        )
        return self.identity

    async def socket_address(self) -> str:
        token = self._secrets.slack_app_token or ""
        try:
            with _failures_translated():
                response = await self.client().apps_connections_open(app_token=token)
        except CallFailed as failed:
            if isinstance(failed.failure, Refused):
                why = say("slack.app_token_refused", code=failed.code)
                raise CallFailed(Refused("credentials", why), failed.code) from None
            raise
        return Fields(response.data).text("url")

    async def _as_bot(self, request: Request) -> AsyncSlackResponse:
        if problem := bot_token_problem(self._secrets):
            raise CallFailed(Refused("credentials", problem))
        with _failures_translated():
            return await request(self.client(self._secrets.slack_bot_token))


@contextmanager
def _failures_translated() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        raise _answered(error.response) from None
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
        raise CallFailed(could_not_connect("slack")) from None
    except TimeoutError:
        raise CallFailed(timed_out("slack")) from None
    except aiohttp.ClientConnectionError:
        raise CallFailed(connection_lost("slack")) from None
    except Exception as error:  # noqa: BLE001 - a body of an odd shape makes the SDK raise almost anything
        raise CallFailed(unclear_answer("slack", type(error).__name__)) from None


def _answered(response: AsyncSlackResponse | aiohttp.ClientResponse) -> CallFailed:
    if isinstance(response, aiohttp.ClientResponse):  # its body was no JSON
        status, answer = response.status, Fields(None)
    else:
        status, answer = response.status_code, Fields(response.data)
    code = "ratelimited" if status == 429 else answer.text("error")
    if not code or status >= 500:
        return CallFailed(unclear_answer("slack", f"HTTP {status}"))
    wait = _seconds(response.headers.get("Retry-After", ""))
    return CallFailed(classify(code, needed=answer.text("needed") or code, retry_after=wait), code)


def _seconds(header: str) -> float | None:
    try:
        seconds = float(header)
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None
