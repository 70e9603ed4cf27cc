"""A web site on loopback: a folder, pages that a test adds, and routes that misbehave on purpose."""

import asyncio
import gzip
import json
import mimetypes
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from aiohttp import web

from tests.support.ports import on_a_new_port

HTML = {"Content-Type": "text/html; charset=utf-8"}
SENTENCE = "The moon pulls the sea, and so the tide rises twice in each day."


def article(title="Tides", *paragraphs):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs or [SENTENCE])
    return f"<!doctype html><title>{title}</title><body><main><h1>{title}</h1>{body}</main>"


def shell(script="", *paragraphs):
    """A page that is empty until its script has run. The script may call `fill()`, and does by default."""
    content = json.dumps(article("Tides", *paragraphs or [SENTENCE] * 5).partition("<body>")[2])
    fill = f"function fill() {{ document.getElementById('root').innerHTML = {content} }}"
    return (
        f"<!doctype html><title>Tides</title><div id=root></div><script>{fill}; {script or 'fill()'}</script>"
    )


@dataclass(frozen=True)
class Seen:
    path: str
    query: dict
    headers: dict
    at: float


class Site:
    """`async with Site(folder) as site`. Reading it takes `private_hosts = ["127.0.0.1"]`."""

    def __init__(self, folder=None, *, delay=0, host="127.0.0.1", port=0, tls=None):
        self.folder = folder
        self.delay = delay
        self.requests = []
        self.active = 0
        self.most_active = 0
        self.port = port
        self._host, self._tls = host, tls
        self._handlers = dict(MISBEHAVING)
        self._held = lambda path: False
        self._released = asyncio.Event()

    async def __aenter__(self):
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        if self.port:
            await web.TCPSite(self._runner, self._host, self.port, ssl_context=self._tls).start()
        else:
            await web.SockSite(self._runner, on_a_new_port(self._host), ssl_context=self._tls).start()
        self.port = self._runner.addresses[0][1]
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def url(self, path="", *, host=None):
        root = f"{'https' if self._tls else 'http'}://{host or self._host}:{self.port}"
        return f"{root}/{path.removeprefix('/')}" if path else root

    @property
    def paths(self):
        return [request.path for request in self.requests]

    @property
    def pages(self):
        return [path for path in self.paths if path != "/robots.txt"]

    def route(self, path, handler):
        self._handlers[path] = handler

    def serve(self, path, body=None, *, status=200, headers=None, times=None):
        """A fixed reply. With `times`, the path then goes back to what it was."""
        body = article() if body is None else body
        content = body.encode() if isinstance(body, str) else body
        before, left = self._handlers.get(path, self._file), times

        async def reply(request):
            nonlocal left
            if left == 0:
                return await before(request)
            left = left and left - 1
            return _unless_known(
                request, web.Response(body=content, status=status, headers=HTML | (headers or {}))
            )

        self.route(path, reply)

    def robots(self, text):
        self.serve("/robots.txt", text, headers={"Content-Type": "text/plain"})

    def redirect(self, path, to, *, status=302):
        self.serve(path, "", status=status, headers={"Location": to})

    def hold(self, *paths, after=0):
        """Leave requests unanswered until `release`: these paths, or else every page after the first few."""
        self._released.clear()
        self._held = lambda path: (
            path in paths if paths else path != "/robots.txt" and len(self.pages) > after
        )

    def release(self):
        self._released.set()

    async def _handle(self, request):
        self.requests.append(Seen(request.path, dict(request.query), dict(request.headers), time.monotonic()))
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            if self._held(request.path):
                await self._released.wait()
            await asyncio.sleep(self.delay)
            return await self._handlers.get(request.path, self._file)(request)
        finally:
            self.active -= 1

    async def _file(self, request):
        if self.folder and ".." not in request.path:
            path = self.folder / request.path.lstrip("/")
            path = path / "index.html" if path.is_dir() else path
            if path.is_file():
                kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
                return web.Response(body=path.read_bytes(), content_type=kind)
        return web.Response(status=404, text=article("Not found", "There is no such page."), headers=HTML)


def _unless_known(request, response):
    """A reply that was given an ETag or a Last-Modified honours it."""
    for validator, condition in (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")):
        if validator in response.headers:
            is_known = request.headers.get(condition) == response.headers[validator]
            return web.Response(status=304) if is_known else response
    return response


def streaming(first, again, *, pause=0, headers=None):
    """A handler whose body never ends."""

    async def stream(request):
        response = web.StreamResponse(headers=HTML | (headers or {}))
        await response.prepare(request)
        with suppress(ConnectionError):
            await response.write(first)
            while True:
                await asyncio.sleep(pause)
                await response.write(again)
        return response

    return stream


def raw(*pieces):
    """A handler that writes these bytes, which need not be HTTP, and hangs up."""

    async def write(request):
        for piece in pieces:
            request.transport.write(piece)
            await asyncio.sleep(0.01)
        request.transport.close()
        return web.Response()

    return write


@cache
def _bomb():
    """A gigabyte of spaces in about a megabyte. After a full flush, the same block can be repeated."""
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(article().encode()) + packer.flush(zlib.Z_FULL_FLUSH)
    return start + (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH)) * 1024


async def _send_bomb(request):
    return web.Response(body=_bomb(), headers=HTML | {"Content-Encoding": "gzip"})


async def _hang(request):
    await asyncio.Event().wait()


async def _loop(request):
    return web.Response(status=302, headers={"Location": request.path})


async def _status(request):
    return web.Response(status=int(request.query["code"]), text=article("Error"), headers=HTML)


async def _challenge(request):
    page = article("Just a moment...", "Checking your browser. Enable JavaScript and cookies to continue.")
    return web.Response(text=page, headers=HTML)


_EMPTY_DEFLATE_BLOCK = b"\x00\x00\x00\xff\xff"
MISBEHAVING = {
    "/bad/hang": _hang,
    "/bad/drip": streaming(b"<p>", b".", pause=0.02),
    "/bad/endless": streaming(article().encode(), f"<p>{SENTENCE}</p>".encode() * 500),
    "/bad/endless-nothing": streaming(
        gzip.compress(b"")[:10], _EMPTY_DEFLATE_BLOCK * 10_000, headers={"Content-Encoding": "gzip"}
    ),
    "/bad/bomb": _send_bomb,
    "/bad/drop": raw(),
    "/bad/not-http": raw(b"220 mail is ready\r\n\r\n"),
    "/bad/cut-short": raw(b"HTTP/1.1 200 OK\r\nContent-Length: 5000\r\n\r\n", article().encode()),
    "/bad/broken-chunks": raw(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n<p>\r\nzz\r\n"),
    "/bad/loop": _loop,
    "/bad/status": _status,
    "/bad/challenge": _challenge,
}
