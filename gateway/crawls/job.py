"""A crawl as a run."""

from dataclasses import dataclass

from acquisition.crawling import Crawler
from gateway.crawls.request import CrawlSnapshot
from gateway.libraries.librarian import Librarian
from storage.runs.journal import Journal
from storage.runs.model import Failed, Finished, Outcome, Shortfall


@dataclass(frozen=True)
class CrawlJob:
    crawler: Crawler
    librarian: Librarian

    async def __call__(self, journal: Journal, /) -> Outcome:
        snapshot = CrawlSnapshot.of(journal.run)
        crawl = await self.crawler.crawl(snapshot.crawl, journal, continues=snapshot.continues)
        result = crawl.model_dump_json().encode()
        if crawl.failure:
            return Failed(Shortfall("nothing_readable", crawl.failure), result)
        if snapshot.into:
            await self.librarian.take_crawl(journal, snapshot.into, crawl)
            # Indexing has put its own progress in place of the counts, with which the message is to end.
            done, failed = len(crawl.pages) - len(crawl.failed), len(crawl.failed)
            await journal.progress("indexing", done, done=done, queued=0, failed=failed)
        # Stopping at the limits that were asked for is a whole crawl. A site that gave out is not.
        gave_out = Shortfall("site_failing", crawl.coverage) if "site_failing" in crawl.cut_short else None
        return Finished(result, crawl.coverage.render(), len(crawl.distinct), gave_out)
