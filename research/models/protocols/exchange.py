"""One attempt over HTTP. It never retries, and returns a failure as a value."""

import asyncio
import re
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from datetime import datetime

import httpx

from acquisition.transport.retry_after import retry_after
from config.clock import Clock
from research.models.protocols.errors import read_error
from research.models.protocols.port import Fault, Reply, Request, Wire

_LARGEST_DOCUMENT = 4 * 2**20
_LAST_BYTES_SECONDS = 0.05
_LARGEST_ERROR = 16 * 2**10
_LONGEST_TOKEN = 16  # in characters, averaged over a reply: past this, the server is ignoring the limit
_GATEWAY_TIMEOUTS = (408, 504, 524)  # the model behind the gateway may have gone on working


@dataclass(frozen=True)
class Exchange:
    http: httpx.AsyncClient
    clock: Clock
    wire: Wire
    request: Request
    silence_seconds: float
    on_output: Callable[[], Awaitable[None]]

    async def make(self, base_url: str, key: str | None) -> Reply | Fault:
        url, headers, body = self.wire.url(base_url), self.wire.headers(key), self.wire.body(self.request)
        try:
            async with (
                asyncio.timeout(self.silence_seconds) as silence,
                self.http.stream("POST", url, headers=headers, json=body) as response,
            ):
                if response.status_code == 200:
                    return await self._reply(response, silence)
                return await self._refusal(response)
        except TimeoutError:
            return Fault("timed_out", may_be_billed=True)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            never_left = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.InvalidURL)
            return Fault("unavailable", str(error), may_be_billed=not never_left)

    async def _reply(self, response: httpx.Response, silence: asyncio.Timeout) -> Reply | Fault:
        reply = Reply()
        async with aclosing(_documents(response)) as documents:
            async for document in documents:
                before = reply.length
                if document == b"[DONE]":
                    reply.ending = reply.ending or "whole"
                    await _read_to_the_end(documents)
                    break
                if not self._take(document, reply):
                    return Fault(*read_error(200, document[:_LARGEST_ERROR]), may_be_billed=True)
                if reply.length > self.request.output_tokens * _LONGEST_TOKEN:
                    return replace(reply, ending="cut_off")
                if reply.length > before:  # a keep-alive is not output
                    silence.reschedule(asyncio.get_running_loop().time() + self.silence_seconds)
                    await self.on_output()
        return reply if reply.ending else Fault("unavailable", may_be_billed=True)

    def _take(self, document: bytes, reply: Reply) -> bool:
        try:
            return self.wire.take(document, reply)
        except ValueError:
            return False

    async def _refusal(self, response: httpx.Response) -> Fault:
        code, words = read_error(response.status_code, await _start_of(response, _LARGEST_ERROR))
        may_be_billed = response.status_code in _GATEWAY_TIMEOUTS
        return Fault(code, words, _wait_seconds(response.headers, self.clock.now()), may_be_billed)


async def _read_to_the_end(documents: AsyncGenerator[bytes, None]) -> None:
    """A connection that is left in mid-reply is closed, and the next call would pay for a new one."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(_LAST_BYTES_SECONDS):
            async for _ in documents:
                pass


def _wait_seconds(headers: httpx.Headers, now: datetime) -> float | None:
    with suppress(KeyError, ValueError, OverflowError):
        return int(float(headers["retry-after-ms"])) / 1000
    return retry_after(headers, now)


async def _start_of(response: httpx.Response, most: int) -> bytes:
    body = b""
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) >= most:
            break
    return body[:most]


async def _documents(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """The data of each server-sent event, or the whole body from a server that does not stream."""
    if re.search("json|html", response.headers.get("content-type", "")):
        yield await _start_of(response, _LARGEST_DOCUMENT)
        return
    # httpx's own lines also end at U+2028, which JSON allows inside a string.
    unfinished = b""
    async for chunk in response.aiter_bytes():
        *lines, unfinished = (unfinished + chunk).split(b"\n")
        for data in filter(None, map(_data_of, lines)):
            yield data
        if len(unfinished) > _LARGEST_DOCUMENT:
            return
    if data := _data_of(unfinished):
        yield data


def _data_of(line: bytes) -> bytes:
    name, _, value = line.partition(b":")
    return value.strip() if name == b"data" else b""
