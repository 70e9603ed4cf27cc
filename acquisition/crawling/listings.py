"""The pages that a site lists for crawlers: in `llms.txt`, and in its sitemaps."""

import re
from collections import deque
from contextlib import suppress
from urllib.parse import unquote, urljoin

import structlog

from acquisition import sitemaps
from acquisition.crawling.frontier import room_for
from acquisition.crawling.model import Frozen
from acquisition.crawling.scope import Scope
from acquisition.fetching import Fetcher
from acquisition.outcomes import FetchOutcome
from acquisition.workers.pool import WorkerPool
from acquisition.workers.worker import Job, JobFailed
from storage.runs.journal import Journal

_MOST_SITEMAPS = 25
_LLMS_BYTES = 512 * 1024
_READ_SITEMAP = Job("acquisition.sitemaps:read", seconds=30, memory_bytes=1024**3)
_MARKDOWN_LINK = re.compile(r"\]\(\s?<?((?:[^\s()<>\[\]]|\([^\s()]{0,100}\)){1,2048}+)[\s>)]")
_NOTHING = sitemaps.Sitemap(pages=[], sitemaps=[], clipped=False)

log = structlog.get_logger()


class Listed(Frozen):
    urls: tuple[str, ...]
    clipped: bool


class Listings:
    def __init__(self, fetcher: Fetcher, scope: Scope, journal: Journal) -> None:
        self._fetcher = fetcher
        self._scope = scope
        self._journal = journal
        self._room = room_for(scope.spec)

    async def read(self) -> Listed:
        urls = [url for place in self._usual_places("llms.txt") for url in await self._llms_links(place)]
        named = await self._fetcher.sitemaps_of(self._scope.landing.url)
        waiting = deque(named or self._usual_places("sitemap.xml"))
        opened: set[str] = set()
        clipped = False
        async with WorkerPool(size=1) as pool:
            while waiting and len(opened) < _MOST_SITEMAPS and len(urls) < self._room:
                if (place := waiting.popleft()) not in opened:
                    opened.add(place)
                    sitemap = await self._sitemap(place, pool)
                    urls += filter(self._scope.allows, sitemap["pages"])
                    waiting += sitemap["sitemaps"]
                    clipped |= sitemap["clipped"]
        clipped |= bool(set(waiting) - opened) or len(urls) > self._room
        return Listed(urls=tuple(urls[: self._room]), clipped=clipped)

    def _usual_places(self, name: str) -> list[str]:
        folders = dict.fromkeys((self._scope.folders[-1], "/"))
        return [urljoin(self._scope.landing.url, folder + name) for folder in folders]

    async def _llms_links(self, url: str) -> list[str]:
        outcome = await self._download(url, _LLMS_BYTES)
        text = outcome.raw.content.decode("utf-8-sig", errors="replace") if outcome.raw else ""
        if text.lstrip().startswith("<"):  # a site that answers every path with its home page
            return []
        links = []
        for target in _MARKDOWN_LINK.findall(text)[: self._room]:
            with suppress(ValueError):
                links.append(urljoin(outcome.final_url or url, target))
        return list(filter(self._scope.allows, links))

    async def _sitemap(self, url: str, pool: WorkerPool) -> sitemaps.Sitemap:
        outcome = await self._download(url, sitemaps.LARGEST_BYTES)
        if not outcome.raw:
            return _NOTHING
        folders = [unquote(folder) for folder in self._scope.folders]
        try:
            read: sitemaps.Sitemap = await pool.run(
                _READ_SITEMAP, outcome.raw.content, folders=folders, limit=self._room
            )
        except JobFailed as failure:
            log.warning("sitemap not read", reason=failure.reason, trace=failure.trace)
            return _NOTHING | {"clipped": True}
        return read

    async def _download(self, url: str, max_bytes: int) -> FetchOutcome:
        await self._journal.still_working()
        return await self._fetcher.download(
            url, max_bytes, spacing=self._scope.spec.spacing, stay_within=self._scope.allows_nearby
        )
