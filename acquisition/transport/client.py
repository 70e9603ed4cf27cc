"""Sends one request. It follows no redirect, keeps no cookie and knows no ambient proxy."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from importlib.metadata import version

import certifi
import httpcore
import httpx

from acquisition.transport.failures import timed_out, translated
from acquisition.urls import host_of

BOT_NAME = "FootnotesBot"


def user_agent(contact: str | None) -> str:
    comment = f" ({contact})" if contact else ""
    return f"{BOT_NAME}/{version('footnotes')}{comment} httpx/{httpx.__version__}"


class Client:
    def __init__(self, agent: str, backend: httpcore.AsyncNetworkBackend | None = None) -> None:
        self._headers = {
            "User-Agent": agent,
            "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate",
        }
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._has_roots = False
        self._transport = httpx.AsyncHTTPTransport(verify=self._tls, trust_env=False)
        # httpx has no argument for the backend. The tests of pinning fail if this stops working.
        self._transport._pool = httpcore.AsyncConnectionPool(
            ssl_context=self._tls,
            network_backend=backend,
            max_connections=None,
            max_keepalive_connections=32,
            keepalive_expiry=5,
        )

    @asynccontextmanager
    async def send(self, request: httpx.Request, seconds: float) -> AsyncIterator[httpx.Response]:
        """The response with its body unread. The deadline covers the caller's reading of it."""
        for name, value in self._headers.items():
            request.headers.setdefault(name, value)
        if request.url.scheme == "https":
            self._load_roots()
        try:
            async with asyncio.timeout(seconds), aclosing(await self._start(request)) as response:
                response.request = request
                yield response
        except (TimeoutError, httpx.TimeoutException):
            raise timed_out(host_of(request.url), seconds) from None
        except (httpx.TransportError, OSError) as error:
            raise translated(error, host_of(request.url)) from error

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def _start(self, request: httpx.Request) -> httpx.Response:
        try:
            return await self._transport.handle_async_request(request)
        except (httpx.RemoteProtocolError, httpx.ReadError):
            # A server may close a kept connection just as we use it. All our requests only read.
            return await self._transport.handle_async_request(request)

    def _load_roots(self) -> None:
        """Mozilla's authorities and the system's. They are slow to load, so not before they are needed."""
        if not self._has_roots:
            self._tls.load_verify_locations(certifi.where())
            self._tls.load_default_certs()
            self._has_roots = True
