"""The slow work on a library, as a run's snapshot. What can be refused is refused before there is a run."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from acquisition.crawling import CrawlSpec
from acquisition.urls import parse
from adapters.inbound import Attachment
from config.errors import Invalid
from config.phrases import say
from config.settings import Settings
from config.settings.crawl import LONGEST_DELAY_MS
from gateway.access.visibility import Readers
from gateway.libraries import access
from gateway.runs.snapshot import Snapshot, policy_of
from research.libraries import queries
from research.libraries.model import Library, Origin, Target
from research.libraries.versions import ALLOWANCE, LibraryFull
from research.sources.scope import is_document, printable
from storage.transactions import Reader

LONGEST_QUERY = 500
_SITE_DEPTH = 20


class LibraryOrder(Snapshot):
    action: Literal["add", "refresh", "search"]
    library: str
    target: Target | None = None
    origins: tuple[Origin, ...] = ()
    query: str = ""
    library_version: int | None = None
    """The one that a search reads. The manual has none."""

    @property
    def kind(self) -> str:
        return "library"

    @property
    def title(self) -> str:
        """It names no path, since routes and other people may be shown it."""
        added = ", ".join(origin.label for origin in self.origins) if self.action == "add" else ""
        return ": ".join(filter(None, (self.library, self.query or added)))


@dataclass(frozen=True)
class Additions:
    paths: Sequence[str] = ()
    """Only the operator's own doors may name any."""
    urls: Sequence[str] = ()
    uploads: Sequence[Attachment] = ()
    max_pages: int | None = None
    delay_ms: int | None = None


def add(reader: Reader, target: Target, additions: Additions, settings: Settings) -> LibraryOrder:
    library = queries.find(reader, target.name)
    if library and library.size >= ALLOWANCE:
        raise LibraryFull(library.name, ALLOWANCE)
    uploads = _by_distinct_name(additions.uploads)
    wanted = [
        *map(_on_disk, additions.paths),
        *(site(_crawl(url, additions, settings)) for url in additions.urls),
        *(Origin(kind="upload", location=name, label=name) for name in uploads),
    ]
    return LibraryOrder(
        action="add",
        library=target.name,
        target=target,
        origins=_labelled(wanted, queries.origins_of(reader, target.name)),
        downloads={upload_file(name): each for name, each in uploads.items()},
        private=bool(target.channels),
        policy=policy_of(settings),
    )


def refresh(reader: Reader, library: Library, settings: Settings) -> LibraryOrder:
    origins = tuple(each for each in queries.origins_of(reader, library.name) if each.kind != "upload")
    if not origins:
        raise Invalid(say("library.nothing_to_refresh", name=library.name))
    return LibraryOrder(
        action="refresh",
        library=library.name,
        target=Target.model_validate(library, from_attributes=True),
        origins=origins,
        private=bool(library.channels),
        policy=policy_of(settings),
    )


def search(reader: Reader, name: str, query: str, readers: Readers | None) -> LibraryOrder:
    pinned, library = access.pin(reader, name, (), readers), access.plain_name(name)
    return LibraryOrder(
        action="search",
        library=library,
        query=_checked_query(query),
        library_version=pinned.version,
        private=pinned.limited,
        quiet=True,
    )


def _checked_query(typed: str) -> str:
    query = " ".join("".join(each if each.isprintable() else " " for each in typed).split())
    if not 0 < len(query) <= LONGEST_QUERY:
        raise Invalid(say("library.bad_query", limit=LONGEST_QUERY))
    return query


def site(crawl: CrawlSpec) -> Origin:
    return Origin(kind="site", location=crawl.url, label=crawl.url, crawl=crawl)


def upload_file(name: str) -> str:
    return f"upload/{name}"


def resolved(typed: str) -> str:
    return os.path.realpath(os.path.expanduser(typed))  # noqa: PTH111 (pathlib's raises for an unknown user)


def _crawl(url: str, additions: Additions, settings: Settings) -> CrawlSpec:
    most, pages, delay = settings.crawl.library_max_pages, additions.max_pages, additions.delay_ms
    if not ((pages is None or 1 <= pages <= most) and 0 <= (delay or 0) <= LONGEST_DELAY_MS):
        raise Invalid(say("library.bad_limits", pages=most, delay=LONGEST_DELAY_MS))
    return CrawlSpec(
        url=str(parse(url)),
        max_pages=pages or most,
        max_depth=_SITE_DEPTH,
        delay_ms=settings.crawl.delay_ms if delay is None else delay,
        under_path=True,
    )


def _on_disk(typed: str) -> Origin:
    location = resolved(typed)
    if not (typed and os.access(location, os.R_OK)):
        raise Invalid(say("library.no_such_path", typed=printable(typed)[:200]))
    if printable(location) != location:
        raise Invalid(say("library.path_not_text", typed=printable(typed)[:200]))
    path = Path(location)
    if not (path.is_dir() or is_document(path)):
        raise Invalid(say("library.not_a_document", name=path.name))
    return Origin(kind="folder" if path.is_dir() else "file", location=location, label=path.name or "root")


def _by_distinct_name(uploads: Sequence[Attachment]) -> dict[str, Attachment]:
    named: dict[str, Attachment] = {}
    for each in uploads:
        # Without its slashes, no name can pass for a web address or for a file of a folder.
        name = "".join(filter(str.isprintable, each.name.rpartition("/")[2]))[-200:] or "file"
        named[_unused(name, named.keys())] = each
    return named


def _labelled(wanted: Sequence[Origin], present: Sequence[Origin]) -> tuple[Origin, ...]:
    """What is added again keeps its label. Another folder of the same name becomes `docs (2)`."""
    labels = {each.location: each.label for each in present}
    for each in wanted:
        labels.setdefault(each.location, _unused(each.label, set(labels.values())))
    return tuple(
        {each.location: each.model_copy(update={"label": labels[each.location]}) for each in wanted}.values()
    )


def _unused(name: str, taken: Collection[str]) -> str:
    return (
        name if name not in taken else next(f"{name} ({n})" for n in count(2) if f"{name} ({n})" not in taken)
    )
