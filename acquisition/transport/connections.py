"""Connections, lent to one request at a time and kept for the next if all went well.

In a pool shared by many requests, httpcore can lose track of a socket when a request is cancelled
at the wrong moment. Here a request that ends badly has its whole connection closed.
"""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import httpcore
import httpx

from acquisition.transport.proxy import Proxy
from acquisition.urls import host_of, origin_of
from config.tls import trusting_context

MOST_KEPT = 32
KEPT_SECONDS = 5
_TRUSTING_NOBODY = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


class _Kept(NamedTuple):
    origin: str
    connection: httpx.AsyncHTTPTransport


class Connections:
    def __init__(self, way: httpcore.AsyncNetworkBackend | Proxy | None) -> None:
        self._way = way
        self._kept: list[_Kept] = []

    @asynccontextmanager
    async def lend(self, request: httpx.Request) -> AsyncIterator[httpx.AsyncHTTPTransport]:
        if request.url.scheme == "https":
            request.extensions["trace"] = _CloseFailedHandshake()
        origin = origin_of(request.url)
        connection = self._take(origin) or self._new(request.url)
        try:
            yield connection
        except BaseException:
            await connection.aclose()
            raise
        self._kept.append(_Kept(origin, connection))
        keeps_none = isinstance(self._way, Proxy) and self._way.rotates
        if keeps_none or len(self._kept) > MOST_KEPT:
            await self._kept.pop(0).connection.aclose()

    async def aclose(self) -> None:
        while self._kept:
            await self._kept.pop().connection.aclose()

    def _take(self, origin: str) -> httpx.AsyncHTTPTransport | None:
        for kept in reversed(self._kept):
            if kept.origin == origin:
                self._kept.remove(kept)
                return kept.connection
        return None

    def _new(self, url: httpx.URL) -> httpx.AsyncHTTPTransport:
        tls = trusting_context() if url.scheme == "https" else _TRUSTING_NOBODY
        connection = httpx.AsyncHTTPTransport(verify=tls, trust_env=False)
        # httpx has no argument for the backend. The tests of pinning fail if this stops working.
        connection._pool = self._pool(host_of(url), tls)
        return connection

    def _pool(self, host: str, tls: ssl.SSLContext) -> httpcore.AsyncConnectionPool:
        if not isinstance(self._way, Proxy):
            return httpcore.AsyncConnectionPool(
                ssl_context=tls, network_backend=self._way, keepalive_expiry=KEPT_SECONDS
            )
        return httpcore.AsyncHTTPProxy(
            self._way.url,
            proxy_headers=list(self._way.headers_for(host).items()),
            proxy_ssl_context=trusting_context() if self._way.is_secure else None,
            ssl_context=tls,
            keepalive_expiry=KEPT_SECONDS,
        )


class _CloseFailedHandshake:
    """httpcore leaves the socket open when a TLS handshake is cancelled, as one that stalls is."""

    _stream: httpcore.AsyncNetworkStream

    async def __call__(self, event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            self._stream = details["return_value"]
        elif event.endswith(".start_tls.failed"):
            await self._stream.aclose()
