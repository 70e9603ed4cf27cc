"""The slow work on libraries: the job of a `library` run, and taking in another run's crawl."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter

from acquisition.crawling import Crawl, Crawler, CrawlSpec, Known
from acquisition.documents import Document, Unreadable
from acquisition.extraction import Extractor
from config.addresses import Address
from config.errors import FootnotesError, Invalid
from config.phrases import sentences
from config.settings.crawl import MOST_PAGES
from gateway.libraries import managing, orders
from gateway.libraries.orders import LibraryOrder
from gateway.libraries.wording import Findings, summary_of
from research.libraries import Libraries, harvesting, queries, versions
from research.libraries.draft import Draft
from research.libraries.model import Change, Harvest, Hit, Origin, Target
from research.sources.folder import extract_files
from research.sources.scope import MANUAL, files_of
from research.spec import Scope
from storage.database import Database
from storage.runs import files, life
from storage.runs.journal import Journal
from storage.runs.model import Ending, Finished, Run, Shortfall
from storage.runs.tables import files as run_files
from storage.transactions import Reader, Transaction

HITS_IN_CHAT = 5
_CHANGE = "library/change"
_MARKS = TypeAdapter(dict[str, str])


@dataclass(frozen=True)
class Librarian:
    database: Database
    libraries: Libraries
    crawler: Crawler
    extractor: Extractor
    private_channels: Sequence[Address] = ()
    """The chats that may read private hosts. Empty: all may."""
    allowance: int = versions.ALLOWANCE

    async def __call__(self, journal: Journal, /) -> Ending:
        order = LibraryOrder.of(journal.run)
        if order.target is None:
            found = Findings(hits=await self.search(order, HITS_IN_CHAT))
            return Finished(found.model_dump_json().encode(), "", len(found.hits))
        change = await _made_already(journal) or await self._change(journal, order.target, order.origins)
        await self._index(journal, change)
        await self.database.write(_forget_copies, journal.run)
        partial = Shortfall("incomplete", sentences(*change.shortfalls)) if change.shortfalls else None
        return Finished(
            change.model_dump_json().encode(), summary_of(change).render(), change.file_count, partial
        )

    async def search(self, order: LibraryOrder, limit: int) -> list[Hit]:
        if order.library_version:
            return await self.libraries.search(order.library, order.library_version, order.query, limit)
        documents: dict[str, Document] = {}

        async def take(page: str, extracted: Document | Unreadable) -> None:
            if isinstance(extracted, Document):
                documents[page] = extracted

        await extract_files(files_of(Scope(library=MANUAL)), self.extractor, take)
        return await self.libraries.search_among(documents, order.query, limit)

    async def known(self, journal: Journal, target: Target) -> dict[str, Known]:
        """What a crawl into this library need not download again. A resumed run is given the same."""
        name = "library/known"
        if (stored := await journal.read(name)) is None:
            stored = _MARKS.dump_json(await self.database.read(queries.marks_of_pages, target.name))
            await journal.keep(name, stored)
        return harvesting.known_from(_MARKS.validate_json(stored))

    async def take_crawl(self, journal: Journal, target: Target, crawl: Crawl) -> Change:
        """Done once for a run, however often it is called. A site that was added before keeps its limits."""
        if not (change := await _made_already(journal)):
            present = await self.database.read(queries.origins_of, target.name)
            origin = next(
                (each for each in present if each.location == crawl.spec.url), orders.site(crawl.spec)
            )
            draft = self._draft(journal, target)
            change = await self._commit(draft, target, [await harvesting.from_crawl(draft, origin, crawl)])
        await self._index(journal, change)
        return change

    async def _change(self, journal: Journal, target: Target, origins: Sequence[Origin]) -> Change:
        draft = self._draft(journal, target)
        return await self._commit(
            draft, target, [await self._harvest(draft, target, each) for each in origins]
        )

    async def _harvest(self, draft: Draft, target: Target, origin: Origin) -> Harvest:
        journal = draft.journal
        if origin.crawl:
            self.extractor.warm()
            known = await self.known(journal, target)
            crawl = await self.crawler.crawl(
                await _widened(draft, origin, origin.crawl), journal, known=known
            )
            return await harvesting.from_crawl(draft, origin, crawl)
        if origin.kind != "upload":
            return await harvesting.from_disk(draft, origin, self.extractor)
        name = orders.upload_file(origin.location)
        media_type = LibraryOrder.of(journal.run).downloads[name].media_type
        extracted = await self.extractor.extract(
            await journal.read(name) or b"", content_type=media_type, name=origin.location
        )
        return await harvesting.from_upload(draft, origin, extracted)

    async def _commit(self, draft: Draft, target: Target, harvests: Sequence[Harvest]) -> Change:
        failures = [each.failure for each in harvests if each.failure]
        if len(failures) == len(harvests):
            raise FootnotesError(sentences(*failures), code="nothing_readable")
        await draft.flush()
        run = draft.journal.run

        def commit(tx: Transaction) -> Change:
            life.note_progress(tx, run)
            _require_still_wanted(tx, run)
            change = versions.commit(tx, run.id, target, harvests, self.allowance)
            if self.private_channels and any(each.from_private_host for each in harvests):
                managing.confine(tx, target.name, self.private_channels)
                change = change.model_copy(update={"limited": True})
            files.keep(tx, run.id, _CHANGE, files.pack(change.model_dump_json().encode()))
            return change

        return await self.database.write(commit)

    async def _index(self, journal: Journal, change: Change) -> None:
        """Now, so that the first question does not wait for it."""
        await journal.progress("indexing", change.file_count)
        with suppress(Invalid):  # a later version has taken its place already
            await self.libraries.edition(change.library, change.version, journal.still_working)
        await self.libraries.prune()

    def _draft(self, journal: Journal, target: Target) -> Draft:
        return Draft(self.database, journal, target.name, self.allowance)


def _require_still_wanted(reader: Reader, run: Run) -> None:
    """A refresh must not bring back what was taken out while it ran."""
    if run.kind == "library" and (order := LibraryOrder.of(run)).action == "refresh":
        present = {each.location for each in queries.origins_of(reader, order.library)}
        if any(each.location not in present for each in order.origins):
            raise versions.ChangedMeanwhile(order.library)


def _forget_copies(tx: Transaction, run: Run) -> None:
    """The run's pages and uploads are in the library now, and must not outlast it."""
    life.note_progress(tx, run)
    tx.execute(run_files.delete().where(run_files.c.run_id == run.id, run_files.c.name != _CHANGE))


async def _made_already(journal: Journal) -> Change | None:
    stored = await journal.read(_CHANGE)
    return Change.model_validate_json(stored) if stored else None


async def _widened(draft: Draft, origin: Origin, spec: CrawlSpec) -> CrawlSpec:
    """A refresh looks at every page that is there, however many crawls brought them."""
    if LibraryOrder.of(draft.journal.run).action != "refresh":
        return spec
    pages = min(max(spec.max_pages, len(await draft.marks(origin))), MOST_PAGES)
    return spec.model_copy(update={"max_pages": pages})
