"""Sends one request. It follows no redirect, keeps no cookie and knows no ambient proxy."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from importlib.metadata import version

import httpcore
import httpx

from acquisition.transport.connections import Connections
from acquisition.transport.failures import TimeLimit, translated

BOT_NAME = "FootnotesBot"


def user_agent(contact: str | None) -> str:
    comment = f" ({contact})" if contact else ""
    return f"{BOT_NAME}/{version('footnotes')}{comment} httpx/{httpx.__version__}"


def status_line(status: int) -> str:
    return f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()


class Client:
    def __init__(self, agent: str, backend: httpcore.AsyncNetworkBackend | None = None) -> None:
        self._headers = {
            "User-Agent": agent,
            "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate",
        }
        self._connections = Connections(backend)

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
                aclosing(await _start(connection, request)) as response,
            ):
                response.request = request
                yield response
        except TimeoutError:
            raise limit.passed_by(server) from None
        except (httpx.TransportError, OSError) as error:
            raise translated(error, server) from error

    async def aclose(self) -> None:
        await self._connections.aclose()


async def _start(connection: httpx.AsyncHTTPTransport, request: httpx.Request) -> httpx.Response:
    try:
        return await connection.handle_async_request(request)
    except (httpx.RemoteProtocolError, httpx.ReadError):
        # A server may close a kept connection just as we use it. All our requests only read.
        return await connection.handle_async_request(request)
