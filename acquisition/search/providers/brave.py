"""The Brave Search API."""

import html
import math
import re
from dataclasses import replace

import httpx
from pydantic import BaseModel

from acquisition.outcomes import Hit
from acquisition.providers.calling import Answer, Caller, endpoint
from acquisition.providers.failures import ProviderFailed, refusal, trouble_of
from acquisition.search.hits import day_in
from acquisition.search.provider import HttpProvider, Query, Results, parsed
from config.phrases import say

VARIABLE = "BRAVE_API_KEY"
_MOST_WORDS = 49  # of 50, since the site is one too
_MARGIN = 1.1  # two requests may arrive closer together than they left


class _Result(BaseModel):
    url: str
    title: str | None = None
    description: str | None = None
    page_age: str | None = None


class _Web(BaseModel):
    results: list[_Result] = []


class _Page(BaseModel):
    web: _Web | None = None
    """Left out when nothing was found."""
    type: str | None = None
    query: object = None


class _Cause(BaseModel):
    code: str = ""
    detail: str = ""


class _Error(BaseModel):
    error: _Cause = _Cause()


class Brave(HttpProvider):
    is_paid = True

    def __init__(self, url: str, caller: Caller, per_second: float) -> None:
        super().__init__(url, caller)
        self.at_once = math.ceil(per_second)
        self.gap_seconds = _MARGIN / per_second

    def request(self, query: Query) -> httpx.Request:
        # No language is sent: Brave has codes of its own, and refuses a query with any other.
        words = replace(query, text=" ".join(query.text.split()[:_MOST_WORDS])).for_an_engine(400)
        return httpx.Request(
            "GET",
            endpoint(self.url, "/res/v1/web/search"),
            params={"q": words, "count": "20", "text_decorations": "false"},
            headers={"Accept": "application/json", "X-Subscription-Token": self.caller.key or ""},
        )

    def results(self, query: Query, answer: Answer) -> Results:
        if answer.status != httpx.codes.OK:
            raise _failure_in(answer)
        page = parsed(_Page, answer)
        if not (page.web or page.query or page.type == "search"):
            raise ProviderFailed(say("search.not_understood"))
        return Results(tuple(map(_hit, page.web.results if page.web else ())))


def _hit(result: _Result) -> Hit:
    title, snippet = html.unescape(result.title or ""), html.unescape(result.description or "")
    return Hit(result.url, title, snippet, day_in(result.page_age))


def _failure_in(answer: Answer) -> ProviderFailed:
    cause = (answer.read_as(_Error) or _Error()).error
    trouble = trouble_of(answer.status, harmless=(400, 414, 422))
    limit, remaining, reset = (_windows(answer, name) for name in ("Limit", "Remaining", "Reset"))
    is_month_used_up = remaining[1:] == [0] and limit[1:] != [0]  # a limit of 0 is none
    if cause.code == "SUBSCRIPTION_TOKEN_INVALID":
        trouble = "auth_failed"
    elif trouble == "rate_limited" and is_month_used_up:
        trouble = "payment_required"
    failure = refusal(answer.status, cause.detail or cause.code, trouble, variable=VARIABLE)
    if trouble == "rate_limited" and reset:
        failure.wait = min(max(reset[0], 1), 60)
    return failure


def _windows(answer: Answer, name: str) -> list[int]:
    """A figure for the second, and one for the month."""
    return [int(each) for each in re.findall(r"[0-9]{1,18}", answer.headers.get(f"X-RateLimit-{name}", ""))]
