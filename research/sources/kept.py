"""The immutable copy of each source that a run keeps, and that its footnotes point into."""

import hashlib
from dataclasses import replace

from pydantic import TypeAdapter

from acquisition.documents import Document
from config.ids import RunId
from config.threads import in_a_thread_if_large
from research.bench.offload import Offload
from research.reporting.runlog import Reading
from storage.runs.journal import Journal

_DOCUMENT = TypeAdapter(Document)


class KeptSources:
    def __init__(self, journal: Journal, offload: Offload) -> None:
        self._journal = journal
        self._offload = offload

    async def keep(self, reading: Reading, document: Document) -> None:
        kept = replace(document, links=())
        content = await in_a_thread_if_large(len(document.text), _DOCUMENT.dump_json, kept)
        await self._journal.keep(file_name(reading), content)

    async def load(self, reading: Reading, *, of: RunId | None = None) -> Document | None:
        content = await self._journal.read(file_name(reading), of=of)
        return None if content is None else await self._offload(document_in, content)


def digest(*parts: str) -> str:
    """A short key for texts of any length."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:24]


def file_name(reading: Reading) -> str:
    return f"sources/{digest(reading.url, reading.content_hash or '')}"


def document_in(content: bytes) -> Document:
    return _DOCUMENT.validate_json(content)
