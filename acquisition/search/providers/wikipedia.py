"""Wikipedia's search API."""

import html
import re
from urllib.parse import quote

import httpx
from pydantic import BaseModel

from acquisition.outcomes import Hit
from acquisition.providers.calling import Answer
from acquisition.providers.failures import ProviderFailed, quoting
from acquisition.search.provider import (
    HttpProvider,
    Query,
    Results,
    clipped,
    parsed,
    request_to,
    require_success,
)
from acquisition.search.relatedness import key_words
from acquisition.urls import site_of, within
from config.phrases import say

_API = "/w/api.php"


class _Article(BaseModel):
    title: str
    snippet: str = ""


class _Found(BaseModel):
    search: list[_Article]


class _Error(BaseModel):
    code: str
    info: str = ""


class _Page(BaseModel):
    query: _Found | None = None
    error: _Error | None = None


class Wikipedia(HttpProvider):
    def covers(self, site: str) -> bool:
        return within(site, site_of(self.url.replace("{language}.", "")))

    def request(self, query: Query) -> httpx.Request:
        # Every word must be in an article, so the words that only make it a question are left out.
        words = clipped(" ".join(key_words(query.text)) or query.text, 300)
        params = {"action": "query", "list": "search", "format": "json", "srsearch": words, "srlimit": "20"}
        return request_to(self._edition(query), _API, params=params)

    def results(self, query: Query, answer: Answer) -> Results:
        require_success(answer)
        page = parsed(_Page, answer)
        if page.error:
            why = quoting(say("search.declined"), page.error.info or page.error.code)
            raise ProviderFailed(why, trouble="rate_limited" if page.error.code == "ratelimited" else None)
        if page.query is None:
            raise ProviderFailed(say("search.not_understood"))
        return Results(tuple(_hit(self._edition(query), article) for article in page.query.search))

    def _edition(self, query: Query) -> str:
        named = re.fullmatch(r"(\w+)\.wikipedia\.org", query.site or "")
        edition = self.url.replace("{language}", named[1] if named else query.language or "en")
        return edition.rstrip("/").removesuffix(_API)


def _hit(edition: str, article: _Article) -> Hit:
    name = quote(article.title.replace(" ", "_"), safe="/:(),!*;@$")
    return Hit(
        f"{edition}/wiki/{name}", article.title, html.unescape(re.sub("<[^<>]*>", "", article.snippet))
    )
