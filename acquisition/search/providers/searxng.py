"""SearXNG's JSON API."""

import httpx
from pydantic import BaseModel

from acquisition.outcomes import Hit
from acquisition.providers.calling import Answer
from acquisition.providers.failures import ProviderFailed
from acquisition.search.hits import day_in, plain
from acquisition.search.provider import (
    HttpProvider,
    Query,
    Results,
    parsed,
    request_to,
    require_success,
)
from config.phrases import say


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


class Searxng(HttpProvider):
    at_once = 8

    def request(self, query: Query) -> httpx.Request:
        params = {"q": query.for_an_engine(500), "format": "json"}
        if query.language:
            params["language"] = query.language
        return request_to(self.url, "/search", params=params)

    def results(self, query: Query, answer: Answer) -> Results:
        if answer.status == httpx.codes.FORBIDDEN:
            raise ProviderFailed(say("search.searxng_json_off"))
        if answer.status == httpx.codes.TOO_MANY_REQUESTS:
            raise ProviderFailed(say("search.searxng_limiter"), trouble="rate_limited")
        if answer.status != httpx.codes.OK:
            require_success(answer, parsed(_Error, answer).error)
        page = parsed(_Page, answer)
        hits = tuple(
            Hit(each.url, each.title or "", each.content or "", day_in(each.publishedDate))
            for each in page.results
            if each.url
        )
        silent = plain(", ".join(": ".join(filter(None, each)) for each in page.unresponsive_engines))
        if silent and not hits:
            # The engines that did answer may have hits for the next query.
            raise ProviderFailed(say("search.searxng_outage", engines=silent), trouble=None)
        return Results(hits, say("search.searxng_partial", engines=silent) if silent else None)

    def introduction(self) -> httpx.Request:
        """Asks what is listening, so that no query goes to some other program on the usual port."""
        return request_to(self.url, "/config")

    def confirm(self, answer: Answer) -> None:
        parsed(_Config, answer)
