"""Crawls."""

from pydantic import Field

from config.settings.section import Section

MOST_PAGES = 20_000
MOST_DEPTH = 100
LONGEST_DELAY_MS = 20_000


class CrawlSettings(Section):
    max_pages: int = Field(8, ge=1, le=MOST_PAGES)
    """The pages that a crawl asks for, unless it is given a number."""
    max_depth: int = Field(2, ge=0, le=MOST_DEPTH)
    """How many links a crawl goes from its start page, unless it is given a number."""
    delay_ms: int = Field(300, ge=0, le=LONGEST_DELAY_MS)
    """The least time between the starts of a crawl's requests to one site."""
    chat_max_pages: int = Field(50, ge=1, le=MOST_PAGES)
    """The most pages that a crawl from chat may ask for."""
    chat_max_depth: int = Field(5, ge=0, le=MOST_DEPTH)
    """The greatest depth that a crawl from chat may ask for."""
    library_max_pages: int = Field(5000, ge=1, le=MOST_PAGES)
    """The most pages of one site in a library."""
