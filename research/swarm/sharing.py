"""One registry for all the workers of a swarm: a page that several of them want is fetched once."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

from acquisition.urls import normalise
from config.ids import RunId
from research.runlog import Reading
from research.sources.kept import KeptSources, digest
from research.sources.port import Found, Opening, Read, SourceSet
from storage.runs.journal import Journal


class Sharing:
    """One serves a process. Workers in two processes may both fetch a page, and then agree on one copy."""

    def __init__(self) -> None:
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    def among_workers(self, sets: Sequence[SourceSet], journal: Journal, kept: KeptSources) -> list[SourceSet]:
        return [_Shared(each, self, journal, kept) if journal.run.parent_id else each for each in sets]

    def turn_at(self, swarm: str, key: str) -> asyncio.Lock:
        return self._turns.setdefault((swarm, key), asyncio.Lock())


@dataclass(frozen=True)
class _Entry:
    reading: Reading
    kept_by: RunId


class _Shared:
    def __init__(self, inner: SourceSet, sharing: Sharing, journal: Journal, kept: KeptSources) -> None:
        self.name = inner.name
        self.is_outside = inner.is_outside
        self._inner = inner
        self._sharing = sharing
        self._journal = journal
        self._kept = kept

    async def open(self) -> Opening:
        return await self._inner.open()

    async def search(self, query: str, limit: int) -> Found | None:
        return await self._inner.search(query, limit)

    async def read(self, url: str) -> Read:
        key = f"shared/{digest(normalise(url))}"
        async with self._sharing.turn_at(self._journal.run.budget_scope, key):
            entry = await self._journal.shared_step(key, _Entry, lambda: self._read_first(url))
        document = await self._kept.load(entry.reading, of=entry.kept_by) if entry.reading.ok else None
        return Read(entry.reading, document)

    async def _read_first(self, url: str) -> _Entry:
        read = await self._inner.read(url)
        if read.document:
            await self._kept.keep(read.reading, read.document)
        return _Entry(read.reading, self._journal.run.id)
