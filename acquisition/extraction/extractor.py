"""The gateway's side of extraction. It parses nothing itself."""

from typing import Self

import structlog

from acquisition.documents import Document, Unreadable
from acquisition.extraction.replies import from_reply, size_of
from acquisition.workers.pool import WorkerPool
from acquisition.workers.worker import Job, JobFailed
from config.phrases import say
from config.sizes import MEBIBYTE
from config.threads import in_a_thread_if_large

LARGEST_BYTES = 20 * MEBIBYTE
MEMORY_BYTES = 1024 * MEBIBYTE

log = structlog.get_logger()


class Extractor:
    def __init__(self, *, seconds: float = 30, at_once: int | None = None) -> None:
        self._job = Job("acquisition.extraction.reading:answer", seconds, MEMORY_BYTES)
        self._pool = WorkerPool(size=at_once)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._pool.__aexit__(*failure)

    def warm(self) -> None:
        """Have workers ready for web pages, without waiting for them."""
        self._pool.warm(["acquisition.extraction.reading", "acquisition.extraction.html.page"])

    async def extract(self, content: bytes, *, content_type: str | None, name: str) -> Document | Unreadable:
        """`content_type` is the header as it came, and `name` the final URL or the file's name."""
        if len(content) > LARGEST_BYTES:
            return Unreadable("resource_limit", say("extraction.too_large", limit=LARGEST_BYTES // MEBIBYTE))
        try:
            reply = await self._pool.run(self._job, content, content_type=content_type, name=name)
        except JobFailed as failure:
            log.warning("extraction failed", reason=failure.reason, trace=failure.trace)
            return self._explain(failure)
        return await in_a_thread_if_large(size_of(reply), from_reply, reply)

    def _explain(self, failure: JobFailed) -> Unreadable:
        match failure.reason:
            case "deadline":
                return Unreadable("resource_limit", say("extraction.too_slow", seconds=self._job.seconds))
            case "memory":
                return Unreadable("resource_limit", say("extraction.out_of_memory"))
            case "crash" | "error":
                return Unreadable("malformed", say("extraction.reader_failed"))
