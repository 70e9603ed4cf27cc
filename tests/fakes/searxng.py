"""A SearXNG on loopback that really searches a served folder, or answers as a test tells it to."""

import asyncio
import html
import re
import sqlite3
import threading
from functools import cache

from aiohttp import web

from tests.fakes.site import Site

FAULTS = {
    "json_off": lambda: web.Response(status=403, text="<h1>Forbidden</h1>", content_type="text/html"),
    "limiter": lambda: web.Response(status=429, text="Too Many Requests"),
    "redirect": lambda: web.Response(status=302, headers={"Location": "/elsewhere"}),
    "bad_parameter": lambda: web.json_response({"error": "Invalid value for language"}, status=400),
    "error": lambda: web.json_response({"error": "search error"}, status=500),
    "gateway": lambda: web.Response(status=502, text="<h1>Bad Gateway</h1>", content_type="text/html"),
    "html": lambda: web.Response(text="<h1>Welcome</h1>", content_type="text/html"),
    "engines_down": lambda: _page("", [], [["duckduckgo", "CAPTCHA"], ["brave", "timeout"]]),
}
_UNSEARCHED = frozenset(
    re.findall(
        r"\w+", "a an and are as at be by can do does for how i in is it of on or the to what when why"
    )
)
_index_lock = threading.Lock()


class Searxng(Site):
    """`async with Searxng(site) as searxng`, then `search.searxng_url = searxng.url()`."""

    def __init__(self, site=None, **options):
        super().__init__(**options)
        self.site = site
        self.results = None
        """When set, every query gets these: a list of `result(...)`, or a function from query to list."""
        self.fault = None
        """One of `FAULTS`."""
        self.unresponsive = []
        self.route("/search", self._search)
        self.serve("/config", '{"instance_name": "SearXNG", "engines": []}')

    @property
    def queries(self):
        return [request.query["q"] for request in self.requests if request.path == "/search"]

    async def _search(self, request):
        query = request.query["q"]
        if fault := self.fault if request.query.get("format") == "json" else "html":
            return FAULTS[fault]()
        if self.results is not None:
            found = self.results(query) if callable(self.results) else self.results
        elif self.site:
            best = await asyncio.to_thread(ranked, self.site.folder, query)
            found = [result(self.site.url(path), title, snippet) for path, title, snippet in best]
        else:
            found = []
        return _page(query, found, self.unresponsive)


def result(url, title, content="", published=None):
    """Results that share no word with the query count as a provider's failure, so give them some."""
    return {"url": url, "title": title, "content": content, "publishedDate": published}


def _page(query, results, unresponsive):
    rest = {name: [] for name in ("answers", "corrections", "infoboxes", "suggestions")}
    return web.json_response(
        {"query": query, "results": results, "unresponsive_engines": unresponsive} | rest
    )


def ranked(folder, query):
    words = [
        word for word in re.findall(r"\w+", re.sub(r"site:\S+", "", query).lower()) if word not in _UNSEARCHED
    ]
    if not words:
        return []
    with _index_lock:
        found = _index(folder).execute(
            "SELECT path, title, body FROM pages WHERE pages MATCH ? ORDER BY bm25(pages, 0, 5, 1) LIMIT 20",
            [" OR ".join(f'"{word}"' for word in words)],
        )
        return [(path, title, _snippet(body, words)) for path, title, body in found]


def _snippet(body, words):
    """Around the longest word that is there, which tends to be the most telling."""
    lowered = body.lower()
    places = (lowered.find(word[:6]) for word in sorted(words, key=len, reverse=True))
    start = max(next((place for place in places if place >= 0), 0) - 80, 0)
    return " ".join(body[start : start + 280].split())


@cache
def _index(folder):
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute("CREATE VIRTUAL TABLE pages USING fts5(path UNINDEXED, title, body, tokenize='porter')")
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".html", ".md", ".txt") and path.name != "robots.txt":
            markup = path.read_text(encoding="utf-8", errors="replace")
            title = re.search(r"<title>(.*?)</title>", markup, re.S | re.I)
            text = re.sub(r"<(script|style|svg)\b.*?</\1>|<[^>]*>", " ", markup, flags=re.S)
            row = (path.relative_to(folder).as_posix(), title[1] if title else path.stem, text)
            index.execute("INSERT INTO pages VALUES (?, ?, ?)", [html.unescape(each) for each in row])
    return index
