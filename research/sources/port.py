"""What every kind of source offers to a run."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Protocol

from acquisition.documents import Document, Unreadable
from acquisition.extraction.sanitising import is_sanitised
from config.phrases import Phrase
from research.reporting.runlog import Publication, Query, Reading


@dataclass(frozen=True)
class Opening:
    """What is known before any search."""

    required: tuple[str, ...] = ()
    """Read whatever the question is."""
    spends_budget: bool = False
    unreadable: tuple[Reading, ...] = ()
    obstacle: Phrase | None = None
    """Why it cannot be searched, and the mend."""


@dataclass(frozen=True)
class Found:
    query: Query
    leads: tuple[str, ...]
    """Addresses, the most promising first. A snippet is left behind here, so it can never be quoted."""
    publications: dict[str, Publication] = field(default_factory=dict)
    """By address, for the leads that are papers."""
    titles: tuple[str, ...] = ()
    """Of the leads, as the search gave them."""


@dataclass(frozen=True)
class Read:
    reading: Reading
    document: Document | None = None
    picture: bytes | None = None
    """An image or a scan in which there was no text to extract."""


class SourceSet(Protocol):
    name: str
    is_outside: bool
    """Its queries leave this machine."""

    async def open(self) -> Opening: ...

    async def search(self, query: str, limit: int) -> Found | None:
        """None when there is nothing to search, as in a set whose sources are all required."""

    async def read(self, url: str) -> Read: ...


def read_file(name: str, extracted: Document | Unreadable, now: datetime) -> Read:
    if isinstance(extracted, Unreadable):
        return Read(Reading(name, extracted.code, now, extracted.detail, private=True))
    return read_document(Reading(name, "ok", now, private=True), extracted)


def read_document(reading: Reading, document: Document) -> Read:
    described = replace(
        reading,
        title=document.title or reading.url,
        content_hash=document.content_hash,
        published=document.published,
        sanitised=document.sanitised,
        is_clean=is_sanitised(document.title) and is_sanitised(document.text),
    )
    return Read(described, document)
