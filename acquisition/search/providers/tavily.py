"""Tavily's search API, at the depth that costs one credit."""

import httpx
from pydantic import BaseModel

from acquisition.outcomes import Hit
from acquisition.providers.calling import Amount, Answer, bearer, endpoint
from acquisition.providers.failures import ProviderFailed, refusal, trouble_of
from acquisition.search.provider import HttpProvider, Query, Results, clipped
from config.phrases import say
from storage.spending.model import Used

VARIABLE = "TAVILY_API_KEY"
_OUT_OF_CREDIT = (432, 433)


class _Result(BaseModel):
    url: str
    title: str | None = None
    content: str | None = None


class _Usage(BaseModel):
    credits: Amount | None = None


class _Page(BaseModel):
    results: list[_Result]
    usage: _Usage | None = None


class _Detail(BaseModel):
    error: str


class _Error(BaseModel):
    detail: _Detail


class Tavily(HttpProvider):
    at_once = 4
    is_paid = True

    def request(self, query: Query) -> httpx.Request:
        order = {
            "query": clipped(query.text, 400),
            "max_results": 20,
            "search_depth": "basic",
            "include_domains": [query.site] if query.site else [],
            "include_usage": True,
        }
        return httpx.Request(
            "POST", endpoint(self.url, "/search"), json=order, headers=bearer(self.caller.key)
        )

    def results(self, query: Query, answer: Answer) -> Results:
        if answer.status != httpx.codes.OK or not (page := answer.read_as(_Page)):
            raise failure_in(answer)
        hits = tuple(Hit(each.url, each.title or "", each.content or "") for each in page.results)
        return Results(hits, used=Used(credits=page.usage.credits if page.usage else None))


def failure_in(answer: Answer) -> ProviderFailed:
    if answer.status == httpx.codes.OK:
        return ProviderFailed(say("providers.not_understood", setting="search.tavily_url"))
    trouble = trouble_of(answer.status, harmless=(400, 422))
    if answer.status in _OUT_OF_CREDIT:
        trouble = "payment_required"
    error = answer.read_as(_Error)
    return refusal(answer.status, error.detail.error if error else "", trouble, variable=VARIABLE)
