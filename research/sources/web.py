"""Pages that a search finds, and pages that the asker pointed at."""

from dataclasses import dataclass, replace

from acquisition.documents import Document
from acquisition.fetching import Fetcher
from acquisition.outcomes import FetchOutcome, Hit
from acquisition.search import Paper, Searcher
from config.phrases import say
from research.reporting.runlog import Publication, Query, Reading
from research.sources.hits import HitRanking
from research.sources.port import Found, Opening, Read, read_document
from research.spec import Scope
from storage.spending.model import Meter

_LONG_TEXT = 20_000
_LONGEST_RUN_WITHOUT_PUNCTUATION = 2000


@dataclass
class WebSearch:
    searcher: Searcher
    fetcher: Fetcher
    scope: Scope
    language: str
    ranking: HitRanking
    meter: Meter
    category: str | None = None
    """Of arXiv. Papers outside it are passed over."""
    name = "web"
    is_outside = True

    async def open(self) -> Opening:
        return Opening(obstacle=await self.searcher.preflight(self.scope.provider))

    async def search(self, query: str, limit: int) -> Found:
        outcome = await self.searcher.search(
            query,
            limit=limit,
            site=self.scope.site,
            language=self.language,
            category=self.category,
            provider=self.scope.provider,
            meter=self.meter,
        )
        hits = self.ranking.best_first([hit for hit in outcome.hits if self._is_wanted(hit)], query)
        papers = {hit.url: _publication(hit) for hit in hits if isinstance(hit, Paper)}
        leads = tuple(hit.url for hit in hits)
        return Found(
            Query(query, len(leads), outcome.attempts, outcome.failed),
            leads,
            papers,
            tuple(hit.title for hit in hits),
        )

    async def read(self, url: str) -> Read:
        read = as_read(await self.fetcher.fetch(url, meter=self.meter))
        if read.document and _is_word_list(read.document):
            return Read(replace(read.reading, code="word_list", detail=say("research.word_list")))
        return read

    def _is_wanted(self, hit: Hit) -> bool:
        if not (self.category and isinstance(hit, Paper)):
            return True
        return f"{hit.category}.".casefold().startswith(f"{self.category}.".casefold())


@dataclass
class Links:
    fetcher: Fetcher
    urls: tuple[str, ...]
    meter: Meter
    name = "links"
    is_outside = True

    async def open(self) -> Opening:
        return Opening(self.urls)

    async def search(self, query: str, limit: int) -> None:
        return None

    async def read(self, url: str) -> Read:
        return as_read(await self.fetcher.fetch(url, asked_for=True, meter=self.meter))


def _publication(paper: Paper) -> Publication:
    return Publication(paper.arxiv_id, paper.authors, paper.category, paper.doi, paper.journal)


def as_read(outcome: FetchOutcome) -> Read:
    reading = Reading(
        url=(outcome.final_url if outcome.ok else None) or outcome.url,
        code=outcome.code,
        at=outcome.fetched_at,
        detail=outcome.detail,
        status=outcome.status,
        private=outcome.private,
        waited_seconds=sum(attempt.waited_seconds for attempt in outcome.attempts),
    )
    if outcome.ok and outcome.truncated:
        return Read(replace(reading, code="truncated", detail=outcome.detail or say("research.truncated")))
    if outcome.ok and outcome.document:
        return read_document(reading, outcome.document)
    return Read(reading, picture=outcome.raw.content if outcome.raw and outcome.code == "no_text" else None)


def _is_word_list(document: Document) -> bool:
    """Such a page holds every word of any query, and says nothing."""
    text = document.text
    marks = sum(map(text.count, ".!?|;。؟।"))
    return len(text) > _LONG_TEXT and marks * _LONGEST_RUN_WITHOUT_PUNCTUATION < len(text)
