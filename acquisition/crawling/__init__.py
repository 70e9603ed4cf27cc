"""Bounded, durable crawls of a site. See docs/crawling.md."""

from acquisition.crawling.crawler import Crawler
from acquisition.crawling.index import index_markdown
from acquisition.crawling.kept import ReadFile, files_of, known_after, read_page
from acquisition.crawling.model import Crawl, CrawlSpec, Known, Page

__all__ = [
    "Crawl",
    "CrawlSpec",
    "Crawler",
    "Known",
    "Page",
    "ReadFile",
    "files_of",
    "index_markdown",
    "known_after",
    "read_page",
]
