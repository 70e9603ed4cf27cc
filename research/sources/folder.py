"""A folder or the manual: every file is read and indexed, and a search picks the run's sources."""

import asyncio
import stat
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from acquisition.documents import Document, Unreadable
from acquisition.extraction.extractor import LARGEST_BYTES
from acquisition.fetching.reading import Extracts
from config.clock import Clock
from config.phrases import say
from research.bench.offload import Offload
from research.reporting.runlog import Query
from research.sources.port import Found, Opening, Read, read_file
from research.sources.scope import files_of, is_document, printable
from research.spec import Scope

if TYPE_CHECKING:  # it brings numpy with it, which an idle gateway does without
    from research.libraries.edition import Edition

_FILES_AT_ONCE = 4

Key = TypeVar("Key")
Extracted = Document | Unreadable
Version = tuple[Path, int, int]
Contents = tuple[dict[str, Extracted], "Edition"]


class Shelf:
    """The files that were last asked about, so that the next question reads only those that changed."""

    def __init__(self, extractor: Extracts) -> None:
        self._extractor = extractor
        self._turn = asyncio.Lock()
        self._extracted: dict[Version, Extracted] = {}
        self._editions: dict[tuple[tuple[str, Version], ...], Edition] = {}

    async def contents(self, scope: Scope, offload: Offload) -> Contents:
        versions = await asyncio.to_thread(_versions, scope)
        async with self._turn:
            known = {each: self._extracted[each] for each in versions.values() if each in self._extracted}

            async def take(version: Version, extracted: Extracted) -> None:
                known[version] = extracted

            changed = {each: each[0] for each in versions.values() if each not in known}
            await extract_files(changed, self._extractor, take)
            # A failure may pass, as when a file's permissions are mended, so only documents are remembered.
            self._extracted = {key: each for key, each in known.items() if isinstance(each, Document)}
            files = {name: known[version] for name, version in versions.items()}
            key = tuple(each for each in versions.items() if each[1] in self._extracted)
            self._editions = {key: self._editions.get(key) or await offload(_edition_of, files)}
            return files, self._editions[key]


@dataclass
class Folder:
    scope: Scope
    shelf: Shelf
    offload: Offload
    clock: Clock
    name = "files"
    is_outside = False

    def __post_init__(self) -> None:
        self._contents: Contents | None = None

    async def open(self) -> Opening:
        files, _ = await self._opened()
        failed = [name for name, each in files.items() if isinstance(each, Unreadable)]
        return Opening(unreadable=tuple([(await self.read(name)).reading for name in failed]))

    async def search(self, query: str, limit: int) -> Found | None:
        _, edition = await self._opened()
        if not edition.files:
            return None
        leads = tuple(place.file.name for place in await self.offload(edition.search, query, limit))
        return Found(Query(query, len(leads)), leads)

    async def read(self, url: str) -> Read:
        files, _ = await self._opened()
        gone = Unreadable("no_text", say("research.file_gone"))
        return read_file(url, files.get(url, gone), self.clock.now())

    async def _opened(self) -> Contents:
        self._contents = self._contents or await self.shelf.contents(self.scope, self.offload)
        return self._contents


async def extract_files(
    paths: Mapping[Key, Path], extractor: Extracts, take: Callable[[Key, Extracted], Awaitable[None]]
) -> None:
    """A few at a time, each handed over as soon as it is read."""
    waiting = iter(paths.items())

    async def extract_some() -> None:
        for key, path in waiting:
            await take(key, await _extract(path, extractor))

    async with asyncio.TaskGroup() as group:
        for _ in range(_FILES_AT_ONCE):
            group.create_task(extract_some())


async def _extract(path: Path, extractor: Extracts) -> Extracted:
    if not is_document(path):
        return Unreadable("unsupported_type", say("extraction.unsupported_type"))
    try:
        content = await asyncio.to_thread(_content, path)
    except OSError as error:
        return Unreadable("malformed", say("research.file_unreadable", why=error.strerror or str(error)))
    return await extractor.extract(content, content_type=None, name=printable(path.name))


def _edition_of(files: dict[str, Extracted]) -> "Edition":
    from research.libraries.edition import Edition

    return Edition.of({name: each for name, each in files.items() if isinstance(each, Document)})


def _versions(scope: Scope) -> dict[str, Version]:
    return {name: version_of(path) for name, path in files_of(scope).items()}


def version_of(path: Path) -> Version:
    try:
        status = path.stat()
    except OSError:
        return path, 0, 0  # reading it will say why
    return path, status.st_size, status.st_mtime_ns


def _content(path: Path) -> bytes:
    """Just enough of a large file for the extractor to refuse it. A pipe would never end, so it is empty."""
    if not stat.S_ISREG(path.stat().st_mode):
        return b""
    with path.open("rb") as file:
        return file.read(LARGEST_BYTES + 1)
