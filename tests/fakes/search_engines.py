"""DuckDuckGo's and Bing's pages and Wikipedia's API on loopback, with their adverts and wrapped links."""

from base64 import urlsafe_b64encode
from html import escape
from urllib.parse import quote

from aiohttp import web

from tests.fakes.site import Site

DUCKDUCKGO_CHALLENGE = (
    '<div class="anomaly-modal__title">Bots use this too.</div><form id="challenge-form"></form>'
)


class _Engine(Site):
    """Set `results` to a list of `searxng.result(...)`. For a fault, `serve` something at `path`."""

    path = "/"

    def __init__(self, results=(), **options):
        super().__init__(**options)
        self.results = list(results)
        self.queries = []
        self.route(self.path, self._search)


class DuckDuckGo(_Engine):
    path = "/html/"

    async def _search(self, request):
        query = (await request.post())["q"]
        self.queries.append(query)
        if len(query) >= 500:
            return web.Response(status=400)
        rows = [
            self._row(f"//duckduckgo.com/l/?uddg={quote(each['url'], safe='')}&rut=9f", each)
            for each in self.results
        ]
        advert = {"title": f"Buy {query}", "content": "Now"}
        if rows:
            rows.insert(
                0, self._row("https://duckduckgo.com/y.js?ad_domain=shop.example", advert, "result--ad")
            )
        body = "".join(rows) or '<div class="no-results">No  results.</div>'
        return web.Response(text=f'<div id="links" class="results">{body}</div>', content_type="text/html")

    def _row(self, link, result, kind=""):
        return (
            f'<div class="result web-result {kind}"><h2 class="result__title">'
            f'<a class="result__a" href="{escape(link)}">{escape(result["title"])}</a></h2>'
            f'<a class="result__snippet" href="{escape(link)}"><b>{escape(result["content"])}</b></a></div>'
        )


class Bing(_Engine):
    path = "/search"

    async def _search(self, request):
        self.queries.append(request.query["q"])
        rows = [self._row(self._wrapped(each["url"]), each) for each in self.results]
        if rows:
            rows.append(self._row("https://www.bing.com/aclick?ld=1", {"title": "Buy", "content": "Now"}))
        body = "".join(rows) or '<li class="b_no"><h1>There are no results.</h1></li>'
        return web.Response(text=f'<ol id="b_results">{body}</ol>', content_type="text/html")

    def _wrapped(self, url):
        return f"https://www.bing.com/ck/a?!&&p=7&u=a1{urlsafe_b64encode(url.encode()).decode().rstrip('=')}&ntb=1"

    def _row(self, link, result):
        return (
            f'<li class="b_algo"><h2><a href="{escape(link)}">{escape(result["title"])}</a></h2>'
            f'<div><p><span class="algoSlug_icon">Web</span>{escape(result["content"])}</p></div></li>'
        )


class Wikipedia(_Engine):
    path = "/w/api.php"

    async def _search(self, request):
        self.queries.append(request.query["srsearch"])
        found = [
            {
                "ns": 0,
                "title": each["title"],
                "snippet": f'<span class="searchmatch">{escape(each["content"])}</span>',
            }
            for each in self.results
        ]
        return web.json_response({"query": {"searchinfo": {"totalhits": len(found)}, "search": found}})
