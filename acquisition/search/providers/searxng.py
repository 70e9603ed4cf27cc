"""SearXNG's JSON API."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import httpx
from pydantic import BaseModel

from acquisition.outcomes import Hit
from acquisition.search.hits import plain
from acquisition.search.provider import (
    Answer,
    ProviderFailed,
    Query,
    Results,
    parsed,
    request_to,
    require_success,
)
from config.phrases import say
from config.settings.web import ProviderName


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    publishedDate: str | None = None  # noqa: N815


class _Page(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[list[str | None]] = []


class _Error(BaseModel):
    error: str


class _Config(BaseModel):
    instance_name: str
    engines: list[object]


@dataclass
class Searxng:
    url: str
    name: ProviderName = "searxng"
    at_once: int = 8
    drops_words: bool = False

    def covers(self, site: str) -> bool:
        return True

    def request(self, query: Query) -> httpx.Request:
        params = {"q": query.for_an_engine(500), "format": "json"}
        if query.language:
            params["language"] = query.language
        return request_to(self.url, "/search", params=params)

    def results(self, query: Query, answer: Answer) -> Results:
        if answer.status == httpx.codes.FORBIDDEN:
            raise ProviderFailed(say("search.searxng_json_off"))
        if answer.status == httpx.codes.TOO_MANY_REQUESTS:
            raise ProviderFailed(say("search.searxng_limiter"))
        if answer.status != httpx.codes.OK:
            require_success(answer, plain(parsed(_Error, answer).error))
        page = parsed(_Page, answer)
        hits = tuple(
            Hit(each.url, each.title or "", each.content or "", _day(each.publishedDate))
            for each in page.results
            if each.url
        )
        silent = plain(", ".join(": ".join(filter(None, each)) for each in page.unresponsive_engines))
        if silent and not hits:
            # The engines that did answer may have hits for the next query.
            raise ProviderFailed(say("search.searxng_outage", engines=silent), down=False)
        return Results(hits, say("search.searxng_partial", engines=silent) if silent else None)

    def introduction(self) -> httpx.Request:
        """Asks what is listening, so that no query goes to some other program on the usual port."""
        return request_to(self.url, "/config")

    def confirm(self, answer: Answer) -> None:
        parsed(_Config, answer)


def _day(stated: str | None) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat((stated or "")[:10])
    return None
