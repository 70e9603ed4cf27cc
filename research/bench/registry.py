"""A run's sources: each address is read once, and each text counts once."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from acquisition.documents import Document
from acquisition.urls import normalise
from config.phrases import say
from research.bench.offload import Offload
from research.bench.steps import Steps, stop
from research.evidence.passages import Page
from research.evidence.pool import Pool
from research.reporting.runlog import Publication, Reading
from research.sight.reader import Sight
from research.sources.kept import KeptSources, digest
from research.sources.port import SourceSet
from research.sources.siblings import Siblings
from research.text.tokens import Tokeniser

_SAME_TEXT = 0.9


@dataclass(frozen=True)
class Lead:
    key: str
    url: str = field(compare=False)
    source_set: SourceSet = field(compare=False)
    publication: Publication | None = field(default=None, compare=False)

    @classmethod
    def to(cls, url: str, source_set: SourceSet, publication: Publication | None = None) -> "Lead":
        return cls(normalise(url), url, source_set, publication)


class Registry:
    """Pages arrive in any order, and are admitted only in the order of their leads."""

    def __init__(
        self,
        steps: Steps,
        kept: KeptSources,
        tokeniser: Tokeniser,
        sight: Sight,
        siblings: Siblings | None,
        offload: Offload,
    ) -> None:
        self._steps = steps
        self._kept = kept
        self._tokeniser = tokeniser
        self._sight = sight
        self._siblings = siblings
        self._offload = offload
        self._pool = Pool((), tokeniser)
        self._reads: dict[Lead, asyncio.Task[Reading]] = {}
        self._arrived: dict[Reading, Page] = {}
        self._settled: set[str] = set()
        self.readings: list[Reading] = []
        self.pages: list[Page] = []

    @property
    def pool(self) -> Pool:
        if len(self._pool.pages) != len(self.pages):
            self._pool = Pool(self.pages, self._tokeniser)
        return self._pool

    def is_settled(self, lead: Lead) -> bool:
        return lead.key in self._settled

    def start(self, lead: Lead) -> asyncio.Task[Reading]:
        if lead not in self._reads:
            key, read = f"read/{digest(lead.key)}", partial(self._read, lead)
            work = partial(self._siblings.read_once, key, read) if self._siblings else read
            self._reads[lead] = asyncio.create_task(self._steps.once(key, Reading, work))
        return self._reads[lead]

    async def admit(self, lead: Lead) -> bool:
        """Wait for the page, and make it a source unless it failed or is one already."""
        reading = await asyncio.shield(self.start(lead))
        page = await self._page(reading) if reading.ok else None
        self._settled |= {lead.key, normalise(reading.url)}
        if any(each.url == reading.url for each in self.pages):
            return False
        if page and (original := self._original_of(page.document, loosely=lead.source_set.name == "web")):
            reading = replace(reading, code="mirror", detail=say("research.mirror", url=original.url))
        self.readings.append(reading)
        if page and reading.ok:
            self.pages.append(page)
        return reading.ok

    async def stop(self) -> list[Lead]:
        """End what is under way. Returns the leads that were read and not yet admitted."""
        await stop(self._reads.values())
        read = [lead for lead, task in self._reads.items() if not task.cancelled() and not task.exception()]
        return sorted((lead for lead in read if not self.is_settled(lead)), key=lambda lead: lead.key)

    async def restore(self, readings: Iterable[Reading]) -> None:
        """Take up what a finished gathering recorded."""
        self.readings = list(readings)
        self.pages = self.pages or [await self._page(each) for each in self.readings if each.ok]

    async def _read(self, lead: Lead) -> Reading:
        read = await self._sight.look_at(await lead.source_set.read(lead.url))
        reading = replace(read.reading, publication=lead.publication or read.reading.publication)
        if read.document:
            await self._kept.keep(reading, read.document)
            page = self._arrived[reading] = Page(reading.url, read.document, reading.private, self._tokeniser)
            await self._offload(lambda: page.paragraphs)  # now, while other pages are on their way
        return reading

    async def _page(self, reading: Reading) -> Page:
        if page := self._arrived.get(reading):
            return page
        document = await self._kept.load(reading)
        assert document, "a source is kept before its step is journalled"
        return Page(reading.url, document, reading.private, self._tokeniser)

    def _original_of(self, document: Document, *, loosely: bool) -> Page | None:
        """On the web a mirror adds a line or two of its own. Between files, one changed line may matter."""
        texts = {block.text for block in document.blocks}
        for page in self.pages:
            other = page.document
            if other.content_hash == document.content_hash:
                return page
            shorter, longer = sorted((len(document.text), len(other.text)))
            if loosely and shorter >= _SAME_TEXT * longer:
                shared = sum(len(block.text) for block in other.blocks if block.text in texts)
                if shared >= _SAME_TEXT * longer:
                    return page
        return None
