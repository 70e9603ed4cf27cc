"""Brave, Tavily, Firecrawl and Jina on loopback, each failing in its own way."""

from aiohttp import web

from tests.fakes.site import SENTENCE, Site

KEY = "key-4f9a7c2e51"


class _Paid(Site):
    """`fault` is one of `faults`. `orders` are the requests that cost money, `credits` each."""

    def __init__(self, results=(), **options):
        super().__init__(**options)
        self.results = list(results)
        self.key = KEY
        self.fault = None
        self.credits = 1
        self.balance = 500
        self.orders = []

    def _key_in(self, request):
        return request.headers.get("Authorization", "").removeprefix("Bearer ")

    def _refusal(self, request):
        key = self._key_in(request)
        if key != self.key:
            return self._error(*self.faults["bad_key"], f"The key {key} is not valid")
        if self.fault == "outage":
            return web.Response(status=502, text="<h1>Bad gateway</h1>", content_type="text/html")
        if self.fault == "drop":
            request.transport.close()
            return web.Response()
        return self._error(*self.faults[self.fault], f"Sorry: {self.fault}") if self.fault else None


class Brave(_Paid):
    path = "/res/v1/web/search"

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.faults = {
            "bad_key": (422, "SUBSCRIPTION_TOKEN_INVALID", "1, 1960"),
            "no_credit": (429, "RATE_LIMITED", "1, 0"),
            "too_fast": (429, "RATE_LIMITED", "0, 1960"),
            "bad_request": (422, "VALIDATION", "1, 1960"),
        }
        self.route(self.path, self._search)

    def _key_in(self, request):
        return request.headers.get("X-Subscription-Token", "")

    def _error(self, status, code, remaining, words):
        limits = {"Limit": "1, 2000", "Remaining": remaining, "Reset": "12, 86400"}
        return web.json_response(
            {"type": "ErrorResponse", "error": {"status": status, "code": code, "detail": words}},
            status=status,
            headers={f"X-RateLimit-{name}": value for name, value in limits.items()},
        )

    async def _search(self, request):
        query = request.query["q"]
        self.orders.append(dict(request.query))
        if len(query) > 400 or len(query.split()) > 50:
            return self._error(*self.faults["bad_request"], "The query is too long")
        if (refusal := self._refusal(request)) is not None:
            return refusal
        found = [{"url": r["url"], "title": r["title"], "description": r["content"]} for r in self.results]
        return web.json_response({"type": "search"} | ({"web": {"results": found}} if found else {}))


class Tavily(_Paid):
    path = "/search"

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.faults = {"bad_key": (401,), "no_credit": (432,), "too_fast": (429,), "bad_request": (400,)}
        self.key_limit, self.plan_limit = None, 1000
        self.route(self.path, self._search)
        self.route("/usage", self._usage)

    def _error(self, status, words):
        headers = {"Retry-After": "12"} if status == 429 else {}
        return web.json_response({"detail": {"error": words}}, status=status, headers=headers)

    async def _search(self, request):
        self.orders.append(order := await request.json())
        if (refusal := self._refusal(request)) is not None:
            return refusal
        is_told = order.get("include_usage") and self.credits is not None
        usage = {"usage": {"credits": self.credits}} if is_told else {}
        return web.json_response({"query": order["query"], "results": self.results} | usage)

    async def _usage(self, request):
        if (refusal := self._refusal(request)) is not None:
            return refusal
        used = 1000 - self.balance
        account = {"plan_usage": used, "plan_limit": self.plan_limit}
        return web.json_response({"key": {"usage": used, "limit": self.key_limit}, "account": account})


class _Reader(_Paid):
    """It fetches nothing: every page is `markdown`, with the site's `status`, and ends at `final_url`."""

    markdown = SENTENCE
    status = 200
    final_url = None


class Firecrawl(_Reader):
    path = "/v2/scrape"

    def __init__(self, **options):
        super().__init__(**options)
        self.faults = {"bad_key": (401,), "no_credit": (402,), "too_fast": (429,), "bad_request": (403,)}
        self.route(self.path, self._scrape)
        self.route("/v2/team/credit-usage", self._usage)

    def _error(self, status, words):
        words += ", please retry after 12s" if status == 429 else ""
        return web.json_response({"success": False, "error": words}, status=status)

    async def _scrape(self, request):
        self.orders.append(order := await request.json())
        if (refusal := self._refusal(request)) is not None:
            return refusal
        metadata = {"title": "Tides", "url": self.final_url or order["url"], "statusCode": self.status}
        metadata |= {} if self.credits is None else {"creditsUsed": self.credits}
        return web.json_response({"success": True, "data": {"markdown": self.markdown, "metadata": metadata}})

    async def _usage(self, request):
        if (refusal := self._refusal(request)) is not None:
            return refusal
        return web.json_response({"success": True, "data": {"remainingCredits": self.balance}})


class Jina(_Reader):
    warning = None

    def __init__(self, **options):
        super().__init__(**options)
        self.faults = {"bad_key": (401,), "no_credit": (402,), "too_fast": (429,), "bad_request": (451,)}

    def _error(self, status, words):
        headers = {"Retry-After": "12"} if status == 429 else {}
        return web.json_response(
            {"data": None, "code": status, "message": words}, status=status, headers=headers
        )

    async def _file(self, request):
        url = request.raw_path.removeprefix("/")
        self.orders.append({"url": url})
        if (refusal := self._refusal(request)) is not None:
            return refusal
        if request.headers.get("Accept") != "application/json":
            return web.Response(
                text=f"Title: Tides\n\nURL Source: {url}\n\nMarkdown Content:\n{self.markdown}"
            )
        page = {
            "title": "Tides",
            "url": self.final_url or url,
            "content": self.markdown,
            "usage": {"tokens": 42},
        }
        warning = self.warning if self.status == 200 else f"Target URL returned error {self.status}"
        return web.json_response({"code": 200, "data": page | ({"warning": warning} if warning else {})})
