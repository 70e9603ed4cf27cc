"""Lines of standard input, from a pipe, a file or a tty, without blocking the loop or the exit."""

import asyncio
import codecs
import io
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future

LONGEST_LINE = 100_000
_CHUNK_BYTES = 64 * 1024
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_RETRY_SECONDS = 0.05


async def lines() -> AsyncIterator[str]:
    """Of a line past `LONGEST_LINE`, only enough is kept to show that it is."""
    begun = ""
    async for text in _decoded(_chunks()):
        *ended, begun = (begun + text).split("\n")
        begun = begun[: LONGEST_LINE + 1]
        for line in ended:
            yield line
    if begun:
        yield begun


async def _decoded(chunks: AsyncIterator[bytes]) -> AsyncIterator[str]:
    first = await anext(chunks, b"")
    # Windows PowerShell saves UTF-16.
    encoding = "utf-16" if first.startswith(_UTF16_MARKS) else "utf-8-sig"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
    yield decoder.decode(first)
    async for chunk in chunks:
        yield decoder.decode(chunk)
    yield decoder.decode(b"", final=True)


async def _chunks() -> AsyncIterator[bytes]:
    if sys.stdin is None:
        return
    # A thread that waits in a buffered read holds a lock that the interpreter needs in order to exit.
    stream = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
    while (chunk := await _in_daemon_thread(stream.read)) != b"":
        if chunk is None:  # the parent process left the stream non-blocking
            await asyncio.sleep(_RETRY_SECONDS)
        else:
            yield chunk


async def _in_daemon_thread(read: Callable[[int], bytes | None]) -> bytes | None:
    """Not `asyncio.to_thread`: the exit waits for its threads, and a read may never end."""
    result: Future[bytes | None] = Future()
    result.set_running_or_notify_cancel()

    def work() -> None:
        try:
            result.set_result(read(_CHUNK_BYTES))
        except (OSError, ValueError):  # the terminal hung up, or the stream was closed
            result.set_result(b"")

    threading.Thread(target=work, name="keyboard", daemon=True).start()
    return await asyncio.wrap_future(result)
