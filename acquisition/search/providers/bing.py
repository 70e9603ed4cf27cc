"""The first page of Bing's results."""

import re
from base64 import urlsafe_b64decode

import httpx

from acquisition.outcomes import Hit
from acquisition.providers.calling import Answer
from acquisition.providers.failures import ProviderFailed
from acquisition.search.provider import HttpProvider, Query, Results, request_to, require_success
from acquisition.search.providers.markup import Node, has_class
from config.phrases import say

_RESULTS = f"//ol[@id='b_results']/li[{has_class('b_algo')}]"
_NO_RESULTS = f"//ol[@id='b_results']/li[{has_class('b_no')}]"
_SNIPPET = f".//p//text()[not(ancestor::span[{has_class('algoSlug_icon')}])]"
_WRAPPED = re.compile(r"(?:https?://(?:\w+\.)?bing\.com)?/ck/a\?(?:.*&)?u=a1([\w-]+)")


class Bing(HttpProvider):
    drops_words = True

    def request(self, query: Query) -> httpx.Request:
        english = query.language in (None, "en")
        locale = {"mkt": "en-US"} if english else {"setlang": str(query.language)}
        return request_to(self.url, "/search", params={"q": query.for_an_engine(500), **locale})

    def results(self, query: Query, answer: Answer) -> Results:
        require_success(answer)
        page = Node.parse(answer.content)
        hits = (_hit(result) for result in page.all(_RESULTS))
        found = tuple(hit for hit in hits if hit.url and "bing.com/aclick" not in hit.url)
        if not found and not page.all(_NO_RESULTS):  # its challenge page has no mark of its own
            raise ProviderFailed(say("search.not_understood"))
        return Results(found)


def _hit(result: Node) -> Hit:
    link = _unwrapped(result.text("(.//h2//a)[1]/@href"))
    return Hit(link, result.text("(.//h2//a)[1]//text()"), result.text(_SNIPPET))


def _unwrapped(link: str) -> str:
    wrapped = _WRAPPED.match(link)
    try:
        return urlsafe_b64decode(f"{wrapped[1]}==").decode() if wrapped else link
    except ValueError:
        return ""
