from contextlib import aclosing

import pytest

from acquisition.crawling import Crawler, CrawlSpec, files_of
from acquisition.fetching import Fetcher
from config.settings.web import AcquisitionSettings
from tests.fakes.site import Site
from tests.support.extraction import InProcess
from tests.support.runs import journal_of_new_run


async def every_name_is_loopback(host):
    return ["127.0.0.1"]


class Crawling:
    def __init__(self, db, site, fetcher):
        self._db, self._site = db, site
        self.crawler = Crawler(fetcher)

    async def __call__(self, path="/", *, journal=None, known=None, continues=None, **spec):
        self.journal = journal or await journal_of_new_run(self._db, kind="crawl")
        self.read = files_of(self.journal)
        usual = {"url": self._site.url(path), "delay_ms": 0, "max_pages": 100, "max_depth": 10}
        return await self.crawler.crawl(
            CrawlSpec(**usual | spec), self.journal, known=known, continues=continues
        )


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


@pytest.fixture
async def crawl(db, clock, site):
    settings = AcquisitionSettings(private_hosts="127.0.0.0/8", cache_megabytes=0, browser=False, retries=0)
    async with aclosing(Fetcher(settings, db, clock, InProcess(), every_name_is_loopback)) as fetcher:
        yield Crawling(db, site, fetcher)
