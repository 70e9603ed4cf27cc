"""The first page of DuckDuckGo's results without scripts. Asking for a second invites a block."""

import re
from urllib.parse import unquote

import httpx

from acquisition.outcomes import Hit
from acquisition.providers.calling import Answer
from acquisition.providers.failures import ProviderFailed
from acquisition.search.provider import HttpProvider, Query, Results, request_to, require_success
from acquisition.search.providers.markup import Node, has_class
from config.phrases import say

_RESULTS = f"//div[@id='links']//div[{has_class('web-result')}][not({has_class('result--ad')})]"
_CHALLENGE = "//form[@id='challenge-form'] | //*[contains(@class, 'anomaly-modal')]"
_WRAPPED = re.compile(r"(?:(?:https?:)?//duckduckgo\.com)?/l/\?(?:.*&)?uddg=([^&]+)")


class DuckDuckGo(HttpProvider):
    at_once = 1

    def request(self, query: Query) -> httpx.Request:
        return request_to(self.url, "/html/", form={"q": query.for_an_engine(499), "b": "", "kl": "wt-wt"})

    def results(self, query: Query, answer: Answer) -> Results:
        page = Node.parse(answer.content)
        if answer.status in (httpx.codes.ACCEPTED, httpx.codes.FORBIDDEN) or page.all(_CHALLENGE):
            raise ProviderFailed(say("search.challenged"))
        require_success(answer)
        hits = (_hit(result) for result in page.all(_RESULTS))
        found = tuple(hit for hit in hits if hit.url and "duckduckgo.com/y.js" not in hit.url)
        if not found and not re.search(r"No\s+(more\s+)?results", page.text()):
            raise ProviderFailed(say("search.not_understood"))
        return Results(found)


def _hit(result: Node) -> Hit:
    link = result.text("(.//h2//a)[1]/@href")
    wrapped = _WRAPPED.match(link)
    snippet = result.text(f".//*[{has_class('result__snippet')}]//text()")
    return Hit(unquote(wrapped[1]) if wrapped else link, result.text("(.//h2//a)[1]//text()"), snippet)
