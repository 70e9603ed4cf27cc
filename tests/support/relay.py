"""Stands between a process and PostgreSQL, so that a test can cut the line at the worst moment."""

import asyncio
from contextlib import asynccontextmanager, suppress

from sqlalchemy import make_url


class Relay:
    def __init__(self, url):
        self._target = make_url(url)
        self._writers = set()
        self.url = None
        self.is_down = False
        self.loses = None
        """`commit` or `answer`: the line is cut as the next commit goes out, or as its answer comes back."""

    def cut(self):
        for writer in self._writers:
            writer.transport.abort()

    def go_down(self):
        self.is_down = True
        self.cut()

    async def _connect(self, from_client, to_client):
        if self.is_down:
            return to_client.transport.abort()
        from_server, to_server = await asyncio.open_connection(self._target.host, self._target.port)
        self._writers |= {to_client, to_server}
        await asyncio.gather(
            self._pass(from_client, to_server, "commit", b" COMMIT\0"),
            self._pass(from_server, to_client, "answer", b"COMMIT\0"),
        )
        return None

    async def _pass(self, reader, writer, what, mark):
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                if self.loses == what and mark in data:
                    self.loses = None
                    break
                writer.write(data)
        writer.transport.abort()


@asynccontextmanager
async def relayed(url):
    relay = Relay(url)
    async with await asyncio.start_server(relay._connect, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        near = relay._target.set(host="127.0.0.1", port=port, query={"sslmode": "disable"})
        relay.url = near.render_as_string(hide_password=False)
        try:
            yield relay
        finally:
            relay.go_down()
