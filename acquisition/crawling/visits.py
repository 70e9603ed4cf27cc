"""Fetching a crawl's pages, each as a step that is done once."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace

from acquisition.crawling.frontier import Entry
from acquisition.crawling.kept import files_of, keep_page, links_of
from acquisition.crawling.model import CrawlSpec, Known, Page
from acquisition.fetching import Fetcher
from acquisition.outcomes import FetchOutcome
from storage.runs.journal import Journal

_AT_ONCE = 4  # two at the site, while two more are being extracted


class Visits:
    def __init__(
        self, fetcher: Fetcher, spec: CrawlSpec, journal: Journal, known: Mapping[str, Known] | None
    ) -> None:
        self._fetcher = fetcher
        self._spec = spec
        self._journal = journal
        self._known = known or {}
        self._is_refresh = known is not None
        self._width = _AT_ONCE
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._links: dict[str, tuple[str, ...]] = {}

    async def visit(self, entry: Entry, allowed: Callable[[str], bool]) -> Page:
        return await self._journal.step(f"page {entry.url}", Page, lambda: self._visit(entry, allowed))

    async def take_links(self, page: Page) -> tuple[str, ...]:
        """Those of a page that was just read are still at hand. Others come from what was kept."""
        if page.url in self._links:
            return self._links.pop(page.url)
        return await links_of(files_of(self._journal), page, self._known)

    async def _visit(self, entry: Entry, allowed: Callable[[str], bool]) -> Page:
        known = self._known.get(entry.url)
        outcome = await self._fetch(entry.url, known, allowed)
        page = Page(outcome=replace(outcome, document=None, raw=None), depth=entry.depth)
        if known and outcome.code == "not_modified":
            return page.model_copy(update=known.model_dump(include={"title", "content_hash", "kept_in"}))
        if document := outcome.document:
            whole = None if outcome.truncated else document.content_hash
            read = {"title": document.title, "content_hash": whole, "kept_in": self._journal.run.id}
            page = page.model_copy(update=read)
            self._links[page.url] = await keep_page(self._journal, page, document)
        return page

    async def _fetch(self, url: str, known: Known | None, allowed: Callable[[str], bool]) -> FetchOutcome:
        while True:
            await self._slots.acquire()
            outcome = await self._fetcher.fetch(
                url,
                spacing=self._spec.spacing,
                fresh=self._is_refresh,
                known=known.validators if known else None,
                stay_within=allowed,
            )
            got_no_turn = outcome.code == "origin_throttled" and outcome.status is None
            if not got_no_turn or self._width == 1:
                self._slots.release()
                return outcome
            # Under a long delay our own requests crowd each other out, so this slot is given up for good.
            self._width -= 1
