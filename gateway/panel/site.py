"""What every request to the panel passes: the sign-in, the page's permission, and the check of its form."""

import hmac
import mimetypes
import re
from dataclasses import replace
from urllib.parse import unquote

import structlog
from aiohttp import web
from multidict import MultiDict
from yarl import URL

from config.errors import FootnotesError, Forbidden, NotFound
from config.phrases import Phrase, say
from gateway.access.tokens import Tokens
from gateway.app import App
from gateway.http.problems import status_of
from gateway.panel import sessions
from gateway.panel.forms import Refusal
from gateway.panel.page import HOME, Page
from gateway.panel.pages import SIGN_IN, all_pages
from gateway.panel.rendering import static_files
from gateway.panel.visit import Visit
from notifications.monitor import Monitor

COOKIE = "footnotes_session"
STATIC = "/panel/static/"
SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-store",
}

log = structlog.get_logger()


class Site:
    def __init__(self, app: App, monitor: Monitor) -> None:
        self._app = app
        self._monitor = monitor
        self._tokens = Tokens(app.services.people, app.configuration.secrets.footnotes_admin_token)
        self._pages = all_pages()
        self._patterns = [re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", p.path)) for p in self._pages]

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if not request.path.startswith(HOME):
            return web.Response(status=302, headers={"Location": HOME})
        if request.path.startswith(STATIC) and request.path.removeprefix(STATIC) in static_files():
            return _static(request.path.removeprefix(STATIC))
        held = request.cookies.get(COOKIE, "")
        secret = held if sessions.is_secret(held) else sessions.new_secret()
        visit = Visit(self._app, self._monitor, self._tokens, self._pages, request, secret, request.rel_url)
        response = await self._answer(visit)
        if not response.prepared:
            response.headers.update(SAFETY_HEADERS)
            # Another site's form arrives without the cookie, and must not be able to replace it.
            if visit.secret != (held if request.method == "GET" else secret):
                visit.set_cookie(response, COOKIE, visit.secret, sessions.LIFETIME)
        return response

    async def _answer(self, visit: Visit) -> web.StreamResponse:
        try:
            visit.session = await self._app.database.read(sessions.find, self._tokens, visit.secret)
            return await self._open(visit, "GET" if visit.request.method == "HEAD" else visit.request.method)
        except FootnotesError as error:
            return await _trouble(visit, status_of(error), error.phrase)
        except ConnectionError:
            raise
        except Exception as fault:
            # The path of a link is its secret.
            log.exception("a page failed", path="/".join(visit.url.parts[1:3]))
            visit.session = None
            return await _trouble(visit, 500, say("request.internal_error", kind=type(fault).__name__))

    async def _open(self, visit: Visit, method: str) -> web.StreamResponse:
        page, visit.params = self._find(method, visit.url)
        if not visit.may_open(page):
            if visit.session:
                raise Forbidden(say("panel.admins_only"))
            wanted = {"next": str(visit.url)} if method == "GET" and visit.url.path != HOME else {}
            return await visit.redirect(str(URL(SIGN_IN).with_query(wanted)))
        return await (page.handler(visit) if method == "GET" else self._submit(visit, page))

    def _find(self, method: str, url: URL) -> tuple[Page, dict[str, str]]:
        for page, pattern in zip(self._pages, self._patterns, strict=True):
            if page.method == method and "%00" not in str(url) and (found := pattern.fullmatch(url.raw_path)):
                return page, {name: unquote(value) for name, value in found.groupdict().items()}
        raise NotFound(say("panel.no_such_page"))

    async def _submit(self, visit: Visit, page: Page) -> web.StreamResponse:
        too_large = say("panel.too_large", size=visit.wording.size(page.largest_body))
        if (visit.request.content_length or 0) > page.largest_body:
            return await _trouble(visit, 413, too_large)
        try:
            visit.form = (await visit.request.clone(client_max_size=page.largest_body).post()).copy()
        except web.HTTPRequestEntityTooLarge:
            return await _trouble(visit, 413, too_large)
        except (ValueError, LookupError, web.HTTPClientError):
            return await _trouble(visit, 400, say("panel.bad_form"))
        try:
            _require_our_form(visit)
            return await self._act(visit, page)
        finally:
            for value in visit.form.values():
                if isinstance(value, web.FileField):
                    value.file.close()

    async def _act(self, visit: Visit, page: Page) -> web.StreamResponse:
        try:
            return await page.handler(visit)
        except FootnotesError as error:
            typed = MultiDict((name, value) for name, value in visit.form.items() if isinstance(value, str))
            refusal = Refusal(error.phrase, visit.url.path, typed)
            try:
                response = await self._open(replace(visit, url=URL(visit.back), refusal=refusal), "GET")
            except FootnotesError:
                raise error from None
            if response.status != 200 or response.content_type != "text/html":
                raise
            response.set_status(status_of(error))
            return response


def _require_our_form(visit: Visit) -> None:
    is_from_here = visit.request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")
    given = visit.text("_csrf").encode(errors="replace")
    if not (is_from_here and hmac.compare_digest(given, visit.csrf_token.encode())):
        raise Forbidden(say("panel.stale_form"))


async def _trouble(visit: Visit, status: int, why: Phrase) -> web.Response:
    return await visit.render("trouble.html", status=status, code=status, why=why)


def _static(name: str) -> web.Response:
    headers = SAFETY_HEADERS | {"Cache-Control": "public, max-age=31536000, immutable"}
    kind = mimetypes.guess_type(name)[0]
    return web.Response(body=static_files()[name], content_type=kind, charset="utf-8", headers=headers)
