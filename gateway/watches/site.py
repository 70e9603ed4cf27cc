"""One pass over a watched site, as a run."""

import asyncio
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from pydantic import BaseModel, TypeAdapter

from acquisition.crawling import Crawl, Crawler, CrawlSpec, Known, files_of, known_after
from acquisition.crawling.changes import PageChange, changes_in
from acquisition.crawling.links import link_to
from config.errors import Invalid
from config.ids import RunId
from config.phrases import Phrase, say, sentences
from config.settings import Settings
from gateway.crawls.request import CrawlRequest
from gateway.runs.snapshot import Snapshot, policy_of
from storage.runs import files
from storage.runs.journal import Journal
from storage.runs.model import Failed, Finished, Outcome, Run, Shortfall
from storage.transactions import Reader

MOST_PAGES = 500
MOST_CHANGES_SHOWN = 10
MEMORY = "watch/memory"
_DEPTH = 20
_MOST_LINES = 6
_LONGEST_DIFF = 1_000_000
_UNREAD = Known(validators=None, content_hash=None)


class SiteCheck(Snapshot):
    quiet: bool = True
    watch: str
    crawl: CrawlSpec
    after: RunId | None = None
    """The check to compare with."""

    @property
    def kind(self) -> str:
        return "watch"

    @property
    def title(self) -> str:
        return self.crawl.url


def site_check(
    request: Mapping[str, object], settings: Settings, watch: str, after: RunId | None
) -> SiteCheck:
    asked = CrawlRequest.read({"pages": MOST_PAGES, "depth": _DEPTH, **request})
    crawl = asked.spec(settings.crawl).model_copy(update={"under_path": True})
    if crawl.max_pages > MOST_PAGES:
        raise Invalid(say("watch.too_many_pages", most=MOST_PAGES))
    return SiteCheck(watch=watch, crawl=crawl, after=after, policy=policy_of(settings))


class SiteNews(BaseModel):
    is_baseline: bool
    watching: int
    found: int
    is_full: bool
    """Pages were left waiting at its limit, and so would a new one be."""
    became_full: bool
    counts: dict[str, int]
    top: tuple[PageChange, ...]
    diff: str
    texts_in: set[RunId]
    """The checks whose pages the next one may have to read."""

    @property
    def coverage(self) -> Phrase:
        share = say("watch.coverage", watching=self.watching, count=self.found)
        return sentences(share, say("watch.is_full")) if self.is_full else share

    @property
    def is_worth_posting(self) -> bool:
        return self.is_baseline or self.became_full or bool(self.top)

    @property
    def summary(self) -> Phrase:
        if self.top:
            return sentences(say("watch.counts", **self.counts), self.coverage)
        if self.is_baseline or self.became_full:
            return self.coverage
        return sentences(say("watch.no_change"), self.coverage)


def news_of(reader: Reader, run: Run) -> SiteNews | None:
    stored = files.read(reader, run.id, files.RESULT)
    return SiteNews.model_validate_json(stored) if stored else None


@dataclass(frozen=True)
class _Memory:
    known: dict[str, Known]
    saw_all: bool = True
    is_full: bool = False


@dataclass(frozen=True)
class SiteJob:
    crawler: Crawler

    async def __call__(self, journal: Journal, /) -> Outcome:
        check, read, shape = SiteCheck.of(journal.run), files_of(journal), TypeAdapter(_Memory)
        stored = check.after and await read(check.after, MEMORY)
        before = await asyncio.to_thread(shape.validate_json, stored) if stored else _Memory({})
        crawl = await self.crawler.crawl(check.crawl, journal, known=before.known)
        known = await known_after(read, crawl, before.known)
        late = {} if before.saw_all else await asyncio.to_thread(_reached_late, before.known, known)
        changes = await changes_in(read, crawl, before.known | late)
        if changes.failure:
            return Failed(Shortfall("site_down", changes.failure))

        saw_all = not crawl.cut_short and not any(page.met_outage for page in crawl.pages)
        now = _Memory(known, saw_all, is_full="page_limit" in crawl.cut_short)
        await journal.keep(MEMORY, await asyncio.to_thread(shape.dump_json, now))
        watching = _pages_in(crawl)
        news = SiteNews(
            is_baseline=not before.known,
            watching=watching,
            found=watching + crawl.more_found,
            is_full=now.is_full,
            became_full=now.is_full and not before.is_full,
            counts={kind: changes.count(kind) for kind in ("added", "changed", "removed")},
            top=tuple(replace(c, lines=c.lines[:_MOST_LINES]) for c in changes.ranked[:MOST_CHANGES_SHOWN]),
            diff=changes.diff
            if len(changes.diff) <= _LONGEST_DIFF
            else f"{changes.diff[:_LONGEST_DIFF]}\n…\n",
            texts_in={page.kept_in for page in known.values() if page.kept_in},
        )
        return Finished(news.model_dump_json().encode(), news.summary.render(), watching)


def _pages_in(crawl: Crawl) -> int:
    """One that failed for a moment is still watched. A dead link is no page."""
    return len(crawl.distinct) + sum(page.met_outage for page in crawl.pages)


def _reached_late(before: Mapping[str, Known], now: Mapping[str, Known]) -> dict[str, Known]:
    """Pages that may have been there all along, beyond where the last pass stopped.

    Only a new link on a page that was read then shows that a page is new.
    """
    was_read = [url for url, page in before.items() if page.content_hash and url in now]
    newly_linked = _linked(now[url] for url in was_read) - _linked(before.values())
    return dict.fromkeys(now.keys() - before.keys() - newly_linked, _UNREAD)


def _linked(pages: Iterable[Known]) -> set[str]:
    return {link.url for url in {url for page in pages for url in page.links} if (link := link_to(url))}
