"""The crawl itself. Pages are fetched side by side, but settled in the order in which they were taken.

So the frontier never depends on which reply came first, and a resumed crawl retraces its steps exactly.
"""

import asyncio
from collections import deque
from collections.abc import Mapping

from acquisition.crawling.frontier import Entry, Frontier, SavedFrontier
from acquisition.crawling.kept import files_of, read_page
from acquisition.crawling.listings import Listed, Listings
from acquisition.crawling.model import Crawl, CrawlSpec, Frozen, Gist, Known, Page, Shortfall
from acquisition.crawling.scope import Scope
from acquisition.crawling.visits import Visits
from acquisition.fetching import Fetcher
from config.abridging import abridged
from config.errors import NotFound
from config.ids import RunId
from config.phrases import say
from storage.runs.journal import Journal

STAGE = "crawling"
_LEFT_OFF = "crawl/left-off"
_TAKEN_AHEAD = 8
_OUTAGES_IN_A_ROW = 12
_GISTS = 5
_OPENING = 240


class _LeftOff(Frozen):
    frontier: SavedFrontier
    originals: dict[str, str]


class Crawler:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher

    async def crawl(
        self,
        spec: CrawlSpec,
        journal: Journal,
        *,
        known: Mapping[str, Known] | None = None,
        continues: RunId | None = None,
    ) -> Crawl:
        """With `known`, even an empty one, the site is asked however young the cached pages are.

        `continues` takes up where that run's crawl left off, and the index holds only the further pages.
        """
        walk = _Walk(self._fetcher, spec, journal, known)
        await (walk.take_up(continues) if continues else walk.begin())
        await walk.go_on()
        return await walk.finish(continues)


class _Walk:
    def __init__(
        self, fetcher: Fetcher, spec: CrawlSpec, journal: Journal, known: Mapping[str, Known] | None
    ) -> None:
        self._fetcher = fetcher
        self._spec = spec
        self._journal = journal
        self._known = known or {}
        self._visits = Visits(fetcher, spec, journal, known)
        self._frontier = Frontier(Scope.of(spec))
        self._under_way: deque[asyncio.Task[Page]] = deque()
        self._pages: list[Page] = []
        self._originals: dict[str, str] = {}
        self._failed = 0
        self._outages = 0
        self._gave_up = False

    async def begin(self) -> None:
        await self._journal.progress(STAGE, 0, done=0, queued=1, failed=0)
        scope = self._frontier.scope
        start = await self._visits.visit(Entry(self._spec.url, 0), scope.allows_nearby)
        scope = Scope.of(self._spec, start.outcome.final_url if start.is_read else None)
        self._frontier = Frontier(scope)
        self._frontier.reached(start.url)
        for url, page in self._known.items():
            self._frontier.promise(url, page.depth)
        if self._spec.max_depth and self._spec.max_pages > 1 and not start.met_outage:
            listed = await self._journal.step(
                f"listings {self._spec.url}", Listed, Listings(self._fetcher, scope, self._journal).read
            )
            await asyncio.to_thread(self._frontier.offer, listed.urls, 1)
            if listed.clipped:
                self._frontier.note_overflow()
        await self._settle(start)

    async def take_up(self, earlier: RunId) -> None:
        content = await self._journal.read(_LEFT_OFF, of=earlier)
        if content is None:
            raise NotFound(say("crawl.cannot_continue", run=earlier))
        left_off = _LeftOff.model_validate_json(content)
        self._frontier = await asyncio.to_thread(Frontier.restored, self._spec, left_off.frontier)
        self._originals = left_off.originals

    async def go_on(self) -> None:
        try:
            while self._top_up():
                page = await self._under_way[0]
                self._under_way.popleft()
                await self._settle(page)
        finally:
            for task in self._under_way:
                task.cancel()
            await asyncio.gather(*self._under_way, return_exceptions=True)

    async def finish(self, continues: RunId | None) -> Crawl:
        try_again = (Entry(page.url, page.depth) for page in self._pages if page.met_outage)
        left_off = _LeftOff(frontier=self._frontier.saved(try_again), originals=self._originals)
        await self._journal.keep(_LEFT_OFF, left_off.model_dump_json().encode())
        await self._show_progress(queued=0)
        crawl = Crawl(
            spec=self._spec,
            pages=tuple(self._pages),
            more_found=self._frontier.queued + self._frontier.too_deep,
            cut_short=self._shortfalls(),
            continues=continues,
        )
        return crawl.model_copy(
            update={"digest": tuple([await self._gist(p) for p in crawl.distinct[:_GISTS]])}
        )

    @property
    def _to_take(self) -> int:
        """A page has its place in the budget before its fetch starts."""
        budget = self._spec.max_pages - len(self._pages) - len(self._under_way)
        return 0 if self._gave_up else min(budget, self._frontier.queued)

    def _top_up(self) -> bool:
        while self._to_take and len(self._under_way) < _TAKEN_AHEAD:
            visit = self._visits.visit(self._frontier.take(), self._frontier.scope.allows)
            self._under_way.append(asyncio.create_task(visit))
        return bool(self._under_way)

    async def _settle(self, page: Page) -> None:
        original = self._originals.setdefault(page.content_hash, page.url) if page.content_hash else page.url
        self._pages.append(page if original == page.url else page.model_copy(update={"mirror_of": original}))
        self._failed += not page.is_read
        self._outages = self._outages + 1 if page.met_outage else 0
        self._gave_up |= self._outages >= _OUTAGES_IN_A_ROW
        landed_at = page.outcome.final_url or page.url
        if page.is_read:
            self._frontier.reached(landed_at)
        links = await self._visits.take_links(page)
        if links and original == page.url:  # a mirror's links lead to more mirrors
            await asyncio.to_thread(self._frontier.offer, links, page.depth + 1, landed_at)
        # Each report is a stored event, so a long crawl reports once in several pages.
        if len(self._pages) % (1 + len(self._pages) // 100) == 0:
            await self._show_progress(queued=len(self._under_way) + self._to_take)

    async def _show_progress(self, queued: int) -> None:
        done = len(self._pages) - self._failed
        await self._journal.progress(STAGE, done, done=done, queued=queued, failed=self._failed)

    def _shortfalls(self) -> tuple[Shortfall, ...]:
        met: dict[Shortfall, object] = {
            "site_failing": self._gave_up,
            "page_limit": self._frontier.queued and not self._gave_up,
            "depth_limit": self._frontier.too_deep,
        }
        return (*(why for why, holds in met.items() if holds), *self._frontier.left_out)

    async def _gist(self, page: Page) -> Gist:
        document = await read_page(files_of(self._journal), page.url, page)
        prose = [block.text for block in document.blocks if block.kind == "paragraph"] if document else []
        opening = next((text for text in prose if len(text) >= _OPENING / 4), "".join(prose[:1]))
        return Gist(url=page.url, title=page.title, opening=abridged(opening, _OPENING))
