"""A library, where its files come from, and what a change did to it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from acquisition.crawling import CrawlSpec
from config.ids import DestinationId
from config.phrases import Phrase


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Chat(Frozen):
    destination: DestinationId
    topic: str | None = None
    """Unset: the whole chat, with all its topics and threads."""

    def includes(self, destination: DestinationId | None, topic: str | None) -> bool:
        return self.destination == destination and self.topic in (None, topic)


@dataclass(frozen=True)
class Library:
    name: str
    version: int
    """Goes on counting after a removal, so a name and a version never mean two things."""
    first_version: int
    creator: str
    project: str
    local_only: bool
    channels: tuple[Chat, ...]
    """Empty for a library that every chat may read."""
    file_count: int
    size: int
    changed_at: datetime


class Origin(Frozen):
    """Something that was added, and that a refresh looks at again unless it was uploaded."""

    kind: Literal["folder", "file", "upload", "site"]
    location: str
    label: str
    """How it is shown, with no machine path. It is unique in its library."""
    crawl: CrawlSpec | None = None


@dataclass(frozen=True)
class File:
    name: str
    """As it is cited: a page's URL, or a file's name under its folder's."""
    title: str
    digest: str
    """The key of its stored document."""
    content_hash: str
    read_at: datetime


class Target(Frozen):
    """The library that a run may write to, as things stood when the run was asked for."""

    name: str
    first_version: int | None = None
    """Unset when there was no such library. The rest says how to make it then."""
    creator: str
    project: str
    local_only: bool = False
    channels: tuple[Chat, ...] = ()


class Skipped(Frozen):
    name: str
    code: str
    detail: Phrase


class Harvest(Frozen):
    """What a look at one origin found, besides the documents that it put in the run's draft."""

    origin: Origin
    gone: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    failure: Phrase | None = None
    """Why it could not be read at all. What the library has of it stays."""
    cut_short: Phrase | None = None
    from_private_host: bool = False


class Change(Frozen):
    library: str
    version: int
    file_count: int
    added: int
    changed: int
    removed: int
    limited: bool
    skipped: tuple[Skipped, ...] = ()
    shortfalls: tuple[Phrase, ...] = ()
    """Origins that could not be read, or only in part."""


class Hit(Frozen):
    name: str
    title: str
    heading: str
    anchor: str | None
    excerpt: str
    score: float
