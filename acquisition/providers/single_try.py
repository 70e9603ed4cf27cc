"""A client for requests that cost money. `Client` sends again when a connection drops; this never does."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import httpx

from acquisition.transport.connections import Connections
from acquisition.transport.failures import TimeLimit, translated


class SingleTryClient:
    def __init__(self, agent: str) -> None:
        # A kept connection may turn out to be closed, so each request gets a new one.
        self._headers = {"User-Agent": agent, "Accept-Encoding": "gzip", "Connection": "close"}
        self._connections = Connections(None)

    @asynccontextmanager
    async def send(self, request: httpx.Request, limit: TimeLimit) -> AsyncIterator[httpx.Response]:
        request.headers.update(self._headers)
        try:
            async with (
                self._connections.lend(request) as connection,
                asyncio.timeout(limit.seconds),
                aclosing(await connection.handle_async_request(request)) as response,
            ):
                yield response
        except TimeoutError:
            raise limit.passed_by(request.url.host) from None
        except (httpx.TransportError, OSError) as error:
            raise translated(error, request.url.host) from error

    async def aclose(self) -> None:
        await self._connections.aclose()
