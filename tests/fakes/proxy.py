"""An HTTP proxy on loopback. Whatever host is asked for, it connects to that port of 127.0.0.1.

With `everything_is_public` as the resolver, this lets a test read "public" sites without leaving loopback.
"""

import asyncio
import base64
from contextlib import closing, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit


async def everything_is_public(host):
    """Use it only together with a proxy, so that the address is checked and never connected to."""
    return ["127.0.0.1"] if host.endswith(".internal") else ["93.184.216.34"]


@dataclass(frozen=True)
class Carried:
    method: str
    host: str
    login: str | None


class FakeProxy:
    """`async with FakeProxy(site, ...) as proxy`. It reaches the ports of those sites and no others."""

    def __init__(self, *sites):
        self.requests = []
        self.refusal = None
        self._ports = [site.port for site in sites]
        self._connections = []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)

    def url(self, login=None):
        return f"http://{f'{login}@' if login else ''}127.0.0.1:{self.port}"

    def _accept(self, reader, writer):
        self._connections.append(asyncio.create_task(self._carry(reader, writer)))

    async def _carry(self, reader, writer):
        with closing(writer), suppress(OSError, EOFError):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            method, target, _ = first.split(" ")
            headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
            login = base64.b64decode(headers.pop("proxy-authorization", "").removeprefix("Basic ")).decode()
            url = urlsplit(f"//{target}" if method == "CONNECT" else target)
            self.requests.append(Carried(method, url.hostname, login or None))
            if self.refusal or url.port not in self._ports:
                writer.write(f"HTTP/1.1 {self.refusal or 502} No\r\nContent-Length: 0\r\n\r\n".encode())
                return
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", url.port)
            if method == "CONNECT":
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                sent = "".join(
                    f"{name}: {value}\r\n" for name, value in (headers | {"connection": "close"}).items()
                )
                path = url._replace(scheme="", netloc="").geturl()
                far_writer.write(f"{method} {path} HTTP/1.1\r\n{sent}\r\n".encode())
            await asyncio.gather(_pour(reader, far_writer), _pour(far_reader, writer))


async def _pour(source, sink):
    with closing(sink), suppress(OSError):
        while piece := await source.read(65536):
            sink.write(piece)
            await sink.drain()
