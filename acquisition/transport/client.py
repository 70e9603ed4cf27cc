"""Sends one request. It follows no redirect, keeps no cookie and knows no ambient proxy."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import cache
from importlib.metadata import version

import httpcore
import httpx

from acquisition.transport.connections import Connections
from acquisition.transport.failures import RequestFailed, TimeLimit, root_cause, translated
from acquisition.transport.proxy import Proxy

BOT_NAME = "FootnotesBot"


@cache
def user_agent(contact: str | None) -> str:
    comment = f" ({contact})" if contact else ""
    return f"{BOT_NAME}/{version('footnotes')}{comment} httpx/{httpx.__version__}"


def status_line(status: int) -> str:
    return f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()


class Client:
    def __init__(
        self, agent: str, way: httpcore.AsyncNetworkBackend | Proxy | None = None, *, once: bool = False
    ) -> None:
        """`once` is for requests that cost money: none is sent again when its connection drops."""
        self._headers = {
            "User-Agent": agent,
            "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate",
        }
        if once:  # a kept connection may turn out to be closed, so each request gets a new one
            self._headers["Connection"] = "close"
        self._once = once
        self._connections = Connections(way)
        self._proxy = way if isinstance(way, Proxy) else None

    @asynccontextmanager
    async def send(self, request: httpx.Request, limit: TimeLimit) -> AsyncIterator[httpx.Response]:
        """The response with its body unread. The deadline covers the caller's reading of it."""
        for name, value in self._headers.items():
            request.headers.setdefault(name, value)
        server = request.url.netloc.decode()
        try:
            async with (
                self._connections.lend(request) as connection,
                asyncio.timeout(limit.seconds),
                aclosing(await self._start(connection, request)) as response,
            ):
                if self._proxy and response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
                    raise self._proxy.failed(status_line(response.status_code))
                response.request = request
                yield response
        except TimeoutError:
            raise limit.passed_by(server) from None
        except (httpx.TransportError, OSError) as error:
            raise self._explained(error, server) from error

    async def aclose(self) -> None:
        await self._connections.aclose()

    async def _start(self, connection: httpx.AsyncHTTPTransport, request: httpx.Request) -> httpx.Response:
        try:
            return await connection.handle_async_request(request)
        except (httpx.RemoteProtocolError, httpx.ReadError):
            if self._once:
                raise
            # A server may close a kept connection just as we use it.
            return await connection.handle_async_request(request)

    def _explained(self, error: httpx.TransportError | OSError, server: str) -> RequestFailed:
        failure = translated(error, server)
        if self._proxy and isinstance(error, httpx.ProxyError):
            return self._proxy.failed(f"HTTP {str(error)[:3]}")
        # The proxy is the only host that we look up or connect to.
        if self._proxy and failure.code in ("dns_failure", "connection_failed"):
            return self._proxy.failed(root_cause(error))
        return failure
