"""What a crawl is asked to do, and the index that it comes to."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from acquisition.outcome_json import outcome_json
from acquisition.outcomes import FetchOutcome, Validators
from acquisition.urls import parse
from config.ids import RunId
from config.phrases import Phrase, say, sentences
from config.settings.crawl import LONGEST_DELAY_MS, MOST_DEPTH, MOST_PAGES, CrawlSettings

Shortfall = Literal["site_failing", "page_limit", "depth_limit", "too_many_links", "trap"]

_USUAL = CrawlSettings()
_OUTAGES = (
    "timeout",
    "connection_failed",
    "connection_lost",
    "dns_failure",
    "tls_failure",
    "origin_throttled",
    "robots_unavailable",
    "proxy_routing_error",
)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class CrawlSpec(Frozen):
    url: str
    max_pages: int = Field(_USUAL.max_pages, ge=1, le=MOST_PAGES)
    """Every page that is tried counts, whatever comes of it."""
    max_depth: int = Field(_USUAL.max_depth, ge=0, le=MOST_DEPTH)
    """The start page is at 0, and what a sitemap lists at 1."""
    delay_ms: int = Field(_USUAL.delay_ms, ge=0, le=LONGEST_DELAY_MS)
    one_site: bool = True
    under_path: bool = False
    """Only pages in the start page's folder, which implies one site."""

    @field_validator("url")
    @classmethod
    def _is_a_web_address(cls, typed: str) -> str:
        return str(parse(typed))

    @property
    def spacing(self) -> float:
        return self.delay_ms / 1000


class Known(Frozen):
    """What an earlier pass learned of a page."""

    validators: Validators | None
    content_hash: str | None
    """None for a page that was found while the site failed, and so is no news when it is first read."""
    links: tuple[str, ...] = ()
    title: str = ""
    depth: int = 1
    kept_in: RunId | None = None
    """The run among whose files its text is."""


class Page(Frozen):
    outcome: FetchOutcome
    """Without its document, which `read_page` gives."""
    depth: int
    title: str = ""
    content_hash: str | None = None
    """None unless the page was read whole, now or (when it was not modified) in an earlier pass."""
    kept_in: RunId | None = None
    mirror_of: str | None = None
    """The page earlier in the crawl that has the same text."""

    @property
    def url(self) -> str:
        return self.outcome.url

    @property
    def is_read(self) -> bool:
        return self.content_hash is not None

    @property
    def is_gone(self) -> bool:
        return self.outcome.code == "http_error" and self.outcome.status in (404, 410)

    @property
    def met_outage(self) -> bool:
        """The site failed, which says nothing about the page."""
        code, status = self.outcome.code, self.outcome.status or 0
        return code in _OUTAGES or (code == "http_error" and status >= 500)

    def as_json(self) -> dict[str, Any]:
        own = self.model_dump(include={"depth", "content_hash", "mirror_of"})
        return outcome_json(self.outcome) | {"title": self.title or None} | own


class Gist(Frozen):
    url: str
    title: str
    opening: str


class Crawl(Frozen):
    spec: CrawlSpec
    pages: tuple[Page, ...]
    more_found: int = 0
    """Pages that were found and not tried. With `too_many_links` there are more still."""
    cut_short: tuple[Shortfall, ...] = ()
    digest: tuple[Gist, ...] = ()
    """How the first few pages begin."""
    continues: RunId | None = None

    @property
    def distinct(self) -> list[Page]:
        """The pages that have a text, each text once."""
        return [page for page in self.pages if page.is_read and not page.mirror_of]

    @property
    def failed(self) -> list[Page]:
        return [page for page in self.pages if not page.is_read]

    @property
    def failure(self) -> Phrase | None:
        """Why nothing was read, if so."""
        if any(page.is_read for page in self.pages):
            return None
        if not self.pages:
            return say("crawl.nothing_left")
        return sentences(say("crawl.nothing_read"), *filter(None, [self.pages[0].outcome.detail]))

    @property
    def coverage(self) -> Phrase:
        """What was read, what was not, and why."""
        mirrors = sum(page.mirror_of is not None for page in self.pages)
        counts = {"mirrors": mirrors, "failed": len(self.failed), "more_found": self.more_found}
        limits = {"pages": self.spec.max_pages, "depth": self.spec.max_depth}
        return sentences(
            say("crawl.read", count=len(self.distinct)),
            *(say(f"crawl.{name}", count=count) for name, count in counts.items() if count),
            *(say(f"crawl.cut_{why}", **limits) for why in self.cut_short),
        )

    @property
    def next_spec(self) -> CrawlSpec | None:
        """What to crawl with `continues` in order to get further, unless nothing is left."""
        if {"page_limit", "site_failing"} & set(self.cut_short):
            return self.spec
        if "depth_limit" in self.cut_short and self.spec.max_depth < MOST_DEPTH:
            return self.spec.model_copy(update={"max_depth": self.spec.max_depth + 1})
        return None
