"""Reads a body up to a limit. httpx would inflate a whole chunk before we could count it."""

import zlib
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass

import httpx

from acquisition.transport.failures import RequestFailed
from config.phrases import say

_SNIFFED_BYTES = 1024
_PIECE_BYTES = 64 * 1024
_GZIP_MAGIC = b"\x1f\x8b"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
# Any other word in Content-Encoding, such as `utf-8` or `none`, is a slip that browsers ignore.
_COMPRESSIONS = ("gzip", "x-gzip", "deflate", "br", "zstd", "compress")


@dataclass(frozen=True)
class SizeLimit:
    page: int
    pdf: int = 0

    def of(self, start: bytes | bytearray) -> int:
        """A PDF is known by its signature, whatever its name and its stated type."""
        return (self.pdf if is_pdf(start) else 0) or self.page


@dataclass(frozen=True)
class Body:
    content: bytes = b""
    clipped: bool = False


def is_pdf(start: bytes | bytearray) -> bool:
    return b"%PDF-" in start[:_SNIFFED_BYTES]


async def read_body(response: httpx.Response, limits: SizeLimit) -> Body:
    content, received, inflater = bytearray(), 0, None
    async for chunk in _with_a_whole_signature(response.aiter_raw()):
        if not received:
            inflater = _inflater_for(response.headers, chunk)
        received += len(chunk)
        for piece in inflater.pieces(chunk) if inflater else [chunk]:
            content += piece
            if len(content) > limits.of(content):
                break
        limit = limits.of(content)
        # What is received counts too: a compressed stream can go on for ever and say nothing.
        if len(content) > limit or received > 2 * limit:
            return Body(bytes(content[:limit]), clipped=True)
    if inflater and not inflater.finished:
        raise _damaged()
    return Body(bytes(content))


class _Inflater:
    def __init__(self, window: int) -> None:
        self._window = window
        self._stream = zlib.decompressobj(window)
        self._after_the_end = b""

    @property
    def finished(self) -> bool:
        return self._stream.eof

    def pieces(self, chunk: bytes) -> Iterator[bytes]:
        """Inflates no more than is taken."""
        while True:
            if self.finished:
                # A gzip body may hold several members. Anything else after the end is padding.
                chunk, self._after_the_end = self._after_the_end + chunk, b""
                if not chunk.startswith(_GZIP_MAGIC):
                    self._after_the_end = chunk[: len(_GZIP_MAGIC)]
                    return
                self._stream = zlib.decompressobj(self._window)
            try:
                piece = self._stream.decompress(chunk, _PIECE_BYTES)
            except zlib.error:
                raise _damaged() from None
            if not piece and not self.finished:
                return
            yield piece
            chunk = self._stream.unused_data if self.finished else self._stream.unconsumed_tail


def _inflater_for(headers: httpx.Headers, start: bytes) -> _Inflater | None:
    stated = (each.lower() for each in headers.get_list("content-encoding", split_commas=True))
    match [each for each in stated if each in _COMPRESSIONS]:
        case []:
            return None
        case ["gzip" | "x-gzip"]:
            return _Inflater(_GZIP_WINDOW) if start.startswith(_GZIP_MAGIC) else None
        case ["deflate"]:
            has_header = start[0] & 0x0F == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0
            return _Inflater(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
        case layers:
            raise RequestFailed(say("fetch.bad_encoding", encoding=", ".join(layers[:5])), code="malformed")


async def _with_a_whole_signature(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    start = b""
    async for chunk in chunks:
        start += chunk
        if len(start) >= len(_GZIP_MAGIC):
            break
    if start:
        yield start
    async for chunk in chunks:
        yield chunk


def _damaged() -> RequestFailed:
    return RequestFailed(say("fetch.damaged_body"), code="malformed")
