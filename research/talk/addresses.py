"""The only addresses that a conversation can reach, each under an id."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from acquisition.documents import PageLink
from acquisition.fetching import Fetcher
from acquisition.urls import BadUrl, normalise, parse, site_of
from research.bench.registry import Lead
from research.sources.port import Opening, Read
from research.sources.web import as_read
from research.text.tokens import Tokeniser
from storage.spending.model import Meter

Origin = Literal["asker", "result", "link"]

_LINKS_OF_A_PAGE = 200
_LONGEST_LABEL = 120


@dataclass(frozen=True)
class Address:
    id: str
    origin: Origin
    lead: Lead
    label: str


class AddressBook:
    def __init__(self) -> None:
        self._by_page: dict[str, Address] = {}

    def __iter__(self) -> Iterator[Address]:
        return iter(self._by_page.values())

    def add(self, origin: Origin, lead: Lead, label: str) -> Address:
        """A page keeps the id under which it was first met."""
        fresh = Address(f"r{len(self._by_page) + 1}", origin, lead, label[:_LONGEST_LABEL])
        return self._by_page.setdefault(lead.key, fresh)

    def named(self, name: str) -> Address | None:
        return next((each for each in self if each.id == name), None)


@dataclass
class SameSite:
    """Pages that one page links to. Neither a link nor its redirect may lead off that page's site."""

    fetcher: Fetcher
    meter: Meter
    page: str
    name = "site"
    is_outside = True

    async def open(self) -> Opening:
        return Opening()

    async def search(self, query: str, limit: int) -> None:
        return None

    async def read(self, url: str) -> Read:
        return as_read(await self.fetcher.fetch(url, meter=self.meter, stay_within=self.holds))

    def holds(self, url: str) -> bool:
        """Another port is another service."""
        try:
            return (site_of(url), parse(url).port) == (site_of(self.page), parse(self.page).port)
        except BadUrl:
            return False

    def among(self, links: Iterable[PageLink]) -> tuple[PageLink, ...]:
        pages = {normalise(each.url): each for each in links if self.holds(each.url)}
        pages.pop(normalise(self.page), None)
        return tuple(pages.values())[:_LINKS_OF_A_PAGE]


def best_links(links: Iterable[PageLink], wanted: str, tokeniser: Tokeniser) -> list[PageLink]:
    terms = set(tokeniser.terms(wanted))

    def fit(link: PageLink) -> int:
        return len(terms.intersection(tokeniser.terms(f"{link.label} {urlsplit(link.url).path}")))

    return sorted(links, key=fit, reverse=True)
