"""The loopback proxy that carries a page's traffic, checking and pinning each connection."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Self

import httpx
import structlog

from acquisition.transport.failures import RequestFailed
from acquisition.transport.route import Route
from acquisition.urls import host_of, parse
from config.phrases import say
from config.sizes import MEGABYTE

MOST_CONNECTIONS = 64
MOST_BYTES = 100 * MEGABYTE
LARGEST_UPLOAD = MEGABYTE
_PIECE_BYTES = 64 * 1024
_END_OF_HEAD = b"\r\n\r\n"
_FOR_ONE_HOP = (b"connection", b"keep-alive", b"transfer-encoding", b"upgrade", b"proxy-")

log = structlog.get_logger()


class Broker:
    """Serves one page."""

    def __init__(self, route: Route, *, page_is_private: bool) -> None:
        self._route = route
        self._page_is_private = page_is_private
        self._bytes_left = MOST_BYTES
        self._connections: set[asyncio.Task[None]] = set()

    async def check(self, host: str) -> None:
        """Listing a host lets members read it. It does not let a stranger's script do so."""
        if (await self._route.check(host)).private and not self._page_is_private:
            raise RequestFailed(say("browser.public_to_private", host=host), code="private_address")

    def take(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._connections) >= MOST_CONNECTIONS:
            writer.close()
            return
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def aclose(self) -> None:
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Whatever goes wrong, the page sees its connection close."""
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError):
            first, *lines = (await reader.readuntil(_END_OF_HEAD)).rstrip().split(b"\r\n")
            method, target, _ = first.decode().split(" ")
            url = parse(f"https://{target}" if method == "CONNECT" else target)
            try:
                await self.check(host_of(url))
                if method == "CONNECT":
                    await self._tunnel(url, reader, writer)
                else:
                    await self._forward(await _read_request(method, url, lines, reader), writer)
            except RequestFailed as failure:
                log.info("browser request", host=host_of(url), code=failure.code)

    async def _tunnel(
        self, url: httpx.URL, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        far_reader, far_writer = await self._route.tunnel(host_of(url), url.port or 443)
        writer.write(b"HTTP/1.1 200 OK" + _END_OF_HEAD)
        await asyncio.gather(self._pour(reader, far_writer), self._pour(far_reader, writer))

    async def _pour(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with closing(sink), suppress(OSError):
            while piece := await source.read(_PIECE_BYTES):
                await self._pass(piece, sink)

    async def _forward(self, request: httpx.Request, writer: asyncio.StreamWriter) -> None:
        """One request to a connection, since the next one could be for another host."""
        async with self._route.client.send(request, self._route.time) as response:
            kept = [name + b": " + value for name, value in _end_to_end(response.headers.raw)]
            head = [b"HTTP/1.1 %d " % response.status_code, *kept, b"Connection: close"]
            await self._pass(b"\r\n".join(head) + _END_OF_HEAD, writer)
            async for piece in response.aiter_raw():
                await self._pass(piece, writer)

    async def _pass(self, piece: bytes, sink: asyncio.StreamWriter) -> None:
        self._bytes_left -= len(piece)
        if self._bytes_left < 0:
            raise ConnectionAbortedError
        sink.write(piece)
        await sink.drain()


class Door:
    """One of the browser's ways out. It is shut except while a page is being visited through it."""

    def __init__(self, listener: socket.socket, route: Route) -> None:
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._listener = listener
        self._route = route
        self._broker: Broker | None = None

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._knock, sock=self._listener)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()

    @asynccontextmanager
    async def opened_for(self, page: httpx.URL) -> AsyncIterator[Broker]:
        checked = await self._route.check(host_of(page))
        self._broker = broker = Broker(self._route, page_is_private=checked.private)
        try:
            yield broker
        finally:
            self._broker = None
            await broker.aclose()

    def _knock(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if self._broker:
            self._broker.take(reader, writer)
        else:
            writer.close()


async def _read_request(
    method: str, url: httpx.URL, lines: list[bytes], reader: asyncio.StreamReader
) -> httpx.Request:
    pairs = [(name, value.strip()) for name, _, value in (line.partition(b":") for line in lines)]
    headers = httpx.Headers(_end_to_end(pairs))
    length = int(headers.get("content-length", 0))
    if length > LARGEST_UPLOAD:
        raise ValueError(length)
    return httpx.Request(method, url, headers=headers, content=await reader.readexactly(length))


def _end_to_end(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, value in headers if not name.lower().startswith(_FOR_ONE_HOP)]
