"""The tools of a conversation. Each answers the model in a few words, and a bad move costs only its turn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from acquisition import paging
from acquisition.documents import PageLink
from acquisition.fetching import Fetcher
from research.bench.registry import Lead
from research.bench.workbench import Workbench
from research.crew.sums import worked_out
from research.crew.words import search_queries
from research.evidence.asking import Question
from research.evidence.passages import Page, Passage
from research.evidence.pool import quotable
from research.evidence.quotes import Quote, in_turn, quotes_of
from research.reporting.runlog import Query
from research.sources.kept import digest
from research.sources.port import Found
from research.sources.web import Links, WebSearch
from research.talk.addresses import Address, AddressBook, SameSite, best_links
from research.talk.moves import Move

_HITS = 8
_LINKS_OFFERED = 5
_PAGES_OF_A_CRAWL = 3
_QUOTES_OF_A_LOOK = 3


@dataclass(frozen=True)
class _Look:
    quotes: tuple[Quote, ...]
    score: float
    """Of its best passage."""


class Tools:
    def __init__(self, bench: Workbench, fetcher: Fetcher, web: WebSearch | None) -> None:
        """`web` is None when there is no way to search."""
        self._bench = bench
        self._fetcher = fetcher
        self._registry = bench.registry
        self._question = bench.brief.question
        self._web = web
        self._links: dict[Page, tuple[PageLink, ...]] = {}
        self.addresses = AddressBook()
        self.queries: dict[str, Query] = {}
        self._looks: list[_Look] = []
        links = Links(fetcher, bench.brief.spec.scope.links, bench.journal)
        for url in links.urls:
            self.addresses.add("asker", Lead.to(url, links), "")

    @property
    def sources(self) -> dict[str, Page]:
        return {f"s{number}": page for number, page in enumerate(self._registry.pages, 1)}

    @property
    def quotes(self) -> tuple[Quote, ...]:
        """The evidence: the best of each look, then the second best of each, and so on."""
        looks = sorted(self._looks, key=lambda each: -each.score)
        return tuple(dict.fromkeys(in_turn(each.quotes for each in looks)))

    @property
    def unread(self) -> list[Address]:
        return [each for each in self.addresses if not self._registry.is_settled(each.lead)]

    @property
    def may_read(self) -> bool:
        return len(self._registry.pages) < self._bench.brief.source_limit

    async def use(self, move: Move) -> str:
        match move.tool:
            case "search":
                return await self.search(move.text)
            case "calculate":
                return self._calculate(move.text)
            case "read" if address := self.addresses.named(move.id):
                return await self.read(address)
        if not (page := self.sources.get(move.id)):
            return "No such id. Results and links are read by ids like r1, and sources have ids like s1."
        if move.tool == "crawl":
            return await self._crawl(page, move.text)
        return await (
            self._chunks(page, move.text) if move.tool == "chunks" else self._digest(page, move.text)
        )

    async def search(self, words: str) -> str:
        if not (web := self._web) or any(page.private for page in self._registry.pages):
            return "Nothing more can be searched for."
        if not (queries := search_queries([words], 1)):
            return "That cannot be searched for. Give plain keywords."
        query = queries[0]
        found = await self._bench.steps.once(
            f"search/{digest(query)}", Found, lambda: web.search(query, _HITS)
        )
        self.queries[query] = found.query
        hits = zip_longest(found.leads, found.titles, fillvalue="")
        ids = [self.addresses.add("result", Lead.to(url, web), title).id for url, title in hits]
        return "The search failed." if found.query.failed else f"Found: {', '.join(ids) or 'nothing'}."

    async def read(self, address: Address) -> str:
        if self._registry.is_settled(address.lead):
            return f"{address.id} was tried before."
        if not self.may_read:
            return "No more sources may be read."
        if not await self._registry.admit(address.lead):
            return f"{address.id} could not be read, or is a source already."
        await self._bench.steps.count(len(self._registry.pages))
        page = self._registry.pages[-1]
        await self._note_links(page)
        await self._bench.offload(self._quote, page, self._question)
        return f"{address.id} is now source s{len(self._registry.pages)}."

    async def _note_links(self, page: Page) -> None:
        """A kept text has no links, so they are a step of their own."""
        steps, offload = self._bench.steps, self._bench.offload
        self._links[page] = await steps.once(
            f"links/{digest(page.url)}",
            tuple[PageLink, ...],
            lambda: offload(self._site_of(page).among, page.document.links),
        )
        await self._offer_links(page, self._question.text, _LINKS_OFFERED)

    async def _offer_links(self, page: Page, wanted: str, count: int) -> list[Address]:
        site = self._site_of(page)
        links = await self._bench.offload(best_links, self._links[page], wanted, self._bench.brief.tokeniser)
        fresh = [each for each in links if not self._registry.is_settled(Lead.to(each.url, site))]
        return [self.addresses.add("link", Lead.to(each.url, site), each.label) for each in fresh[:count]]

    async def _crawl(self, page: Page, wanted: str) -> str:
        addresses = await self._offer_links(page, wanted or self._question.text, _PAGES_OF_A_CRAWL)
        return (
            " ".join([await self.read(each) for each in addresses]) or "It links to nothing new on its site."
        )

    async def _chunks(self, page: Page, number: str) -> str:
        chunks = await self._bench.offload(paging.chunks, page.document)
        if not (chunk := next((each for each in chunks if str(each.number) == number.strip()), None)):
            return "\n".join(f"{each.number}. {each.heading}: {each.opening}" for each in chunks)
        span = range(chunk.offset, chunk.offset + chunk.characters)
        await self._bench.offload(self._quote, page, self._question, span)
        return page.document.text[span.start : span.stop]

    async def _digest(self, page: Page, wanted: str) -> str:
        question = Question(wanted) if wanted else self._question
        await self._bench.offload(self._quote, page, question)
        return (await self._bench.offload(paging.digest, page.document, question.text)).text

    def _calculate(self, expression: str) -> str:
        quoted = [each for each in self.quotes if not each.calculated]
        if not (result := worked_out(expression, quoted, self._question.text)):
            return "That is not arithmetic on figures of the passages."
        self._looks.append(_Look((result,), math.inf))
        return result.calculated or ""

    def _quote(self, page: Page, question: Question, span: range | None = None) -> None:
        """Take the page's best passages as evidence. Failing those, as across languages, its first."""
        pool = self._registry.pool
        matches = [match for match in pool.rank(question) if match.passage.page is page]
        ranked = [match.passage for match in matches]
        in_order = (
            [each for paragraph in page.paragraphs for each in quotable(paragraph)]
            if span or not ranked
            else []
        )
        passages: Sequence[Passage] = [
            each for each in (*ranked, *in_order) if not span or each.paragraph.start + each.start in span
        ]
        count = _QUOTES_OF_A_LOOK * (2 if span else 1)
        score = next((match.score for match in matches if not span or match.passage in passages), 0)
        self._looks.append(_Look(quotes_of(pool, passages, count, self.quotes), score))

    def _site_of(self, page: Page) -> SameSite:
        return SameSite(self._fetcher, self._bench.journal, page.url)
