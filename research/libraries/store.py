"""The libraries of one process: their documents from the database, and their indexes from the data folder."""

import asyncio
import hashlib
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from acquisition.documents import Document
from config.errors import Invalid
from config.phrases import say
from research.bench.offload import Offload
from research.libraries import queries, texts, versions
from research.libraries.model import File, Hit
from storage.database import Database

if TYPE_CHECKING:  # they bring numpy with them, which an idle gateway does without
    from research.libraries.edition import Edition, Place
    from research.libraries.index import LibraryIndex

INDEX_FORMAT = "3"  # raise it when the tokeniser or the chunks change, and every index is made again
_EDITIONS_IN_MEMORY = 4
_TEXTS_AT_ONCE = 32

Heartbeat = Callable[[], Awaitable[None]]


class Libraries:
    def __init__(self, database: Database, home: Path) -> None:
        self._database = database
        self._folder = home / "indexes"
        self._searching, self._building = Offload(), Offload()  # so that no search waits for a build
        self._editions: OrderedDict[Path, Edition] = OrderedDict()
        self._turns: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()

    async def edition(self, name: str, version: int, heartbeat: Heartbeat | None = None) -> "Edition":
        """Builds the index if there is none. `heartbeat` is called while that goes on."""
        path = self._path(name, version)
        async with self._turns.setdefault(path, asyncio.Lock()):
            edition = self._editions.pop(path, None) or await self._open(name, version, heartbeat)
            self._editions[path] = edition
            if len(self._editions) > _EDITIONS_IN_MEMORY:
                self._editions.popitem(last=False)
            return edition

    async def places(
        self, edition: "Edition", query: str, limit: int, among: frozenset[str] | None = None
    ) -> list["Place"]:
        return await self._searching(edition.search, query, limit, among)

    async def search(self, name: str, version: int, query: str, limit: int) -> list[Hit]:
        places = await self.places(await self.edition(name, version), query, limit)
        return await self._searching(_hits, places, await self.documents([each.file for each in places]))

    async def search_among(self, documents: Mapping[str, Document], query: str, limit: int) -> list[Hit]:
        """The same search of a few documents that are not stored, such as the manual's."""

        def search() -> list[Hit]:
            from research.libraries.edition import Edition

            places = Edition.of(documents).search(query, limit)
            return _hits(places, [documents[each.file.name] for each in places])

        return await self._searching(search)

    async def documents(self, files: Sequence[File]) -> list[Document]:
        packed = await self._database.read(queries.packed_texts, [file.digest for file in files])
        if any(file.digest not in packed for file in files):
            raise Invalid(say("library.version_gone"))
        return await asyncio.to_thread(lambda: [texts.unpack(packed[file.digest]) for file in files])

    async def prune(self) -> None:
        """Delete the texts and indexes of versions that no run can read any more."""
        stored = await asyncio.to_thread(lambda: set(self._folder.glob("*.npz")))
        await self._database.write(versions.prune)
        wanted = {self._path(*each) for each in await self._database.read(versions.in_use)}
        for path in (stored | self._editions.keys()) - wanted:
            self._editions.pop(path, None)
            with suppress(OSError):
                await asyncio.to_thread(path.unlink)

    def _path(self, name: str, version: int) -> Path:
        return self._folder / f"{name}.{version}.npz"

    async def _open(self, name: str, version: int, heartbeat: Heartbeat | None) -> "Edition":
        await asyncio.to_thread(import_module, "research.libraries.edition")  # too slow for the loop
        from research.libraries.edition import Edition
        from research.libraries.index import LibraryIndex

        files, path = await self._database.read(queries.files_in, name, version), self._path(name, version)
        fingerprint = hashlib.sha256(
            " ".join([INDEX_FORMAT, *(f.digest for f in files)]).encode()
        ).hexdigest()
        index = await asyncio.to_thread(LibraryIndex.load, path, fingerprint)
        if index is None:
            index = await self._build(files, heartbeat)
            await asyncio.to_thread(index.save, path, fingerprint)
        return await asyncio.to_thread(Edition, files, index)

    async def _build(self, files: Sequence[File], heartbeat: Heartbeat | None) -> "LibraryIndex":
        from research.libraries.index import IndexBuilder

        builder = IndexBuilder()
        for start in range(0, len(files), _TEXTS_AT_ONCE):
            await self._building(builder.add, await self.documents(files[start : start + _TEXTS_AT_ONCE]))
            if heartbeat:
                await heartbeat()
        return await self._building(builder.finish)


def _hits(places: Sequence["Place"], documents: Sequence[Document]) -> list[Hit]:
    return [place.as_hit(document) for place, document in zip(places, documents, strict=True)]
