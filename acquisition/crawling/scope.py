"""Which addresses belong to a crawl."""

from dataclasses import dataclass

from acquisition.crawling.links import Link, link_to
from acquisition.crawling.model import CrawlSpec
from acquisition.urls import within


@dataclass(frozen=True)
class Scope:
    spec: CrawlSpec
    start: Link
    landing: Link
    """Where the start page's redirects led."""

    @classmethod
    def of(cls, spec: CrawlSpec, landed_at: str | None = None) -> "Scope":
        start = link_to(spec.url)
        assert start
        return cls(spec, start, link_to(landed_at or spec.url) or start)

    @property
    def is_open(self) -> bool:
        return not (self.spec.one_site or self.spec.under_path)

    @property
    def folders(self) -> tuple[str, ...]:
        """A start page that is sent up to the home page does not bring the whole site in."""
        if self.start.folder.startswith(self.landing.folder):
            return (self.start.folder,)
        return (self.start.folder, self.landing.folder)

    def holds(self, link: Link) -> bool:
        if self.is_open:
            return True
        is_on_site = link.site in (self.start.site, self.landing.site)
        return is_on_site and (not self.spec.under_path or f"{link.path}/".startswith(self.folders))

    def allows(self, url: str) -> bool:
        link = link_to(url)
        return link is not None and self.holds(link)

    def allows_nearby(self, url: str) -> bool:
        """The start page and the sitemaps may be anywhere on the site or its subdomains."""
        link = link_to(url)
        return link is not None and (self.is_open or within(link.site, self.start.site))
