"""One request while it is being answered: who asks, what they sent, and the ways to answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote
from zoneinfo import ZoneInfo

from aiohttp import web
from multidict import MultiDict
from pydantic import BaseModel
from yarl import URL

from adapters.message import File
from config.phrases import LANGUAGES, Language, Phrase
from config.validation import validated
from gateway.access.people import Person
from gateway.access.tokens import Tokens
from gateway.app import App
from gateway.panel import attention, rendering, sessions
from gateway.panel.forms import Refusal
from gateway.panel.page import HOME, Page
from gateway.panel.sessions import Session
from gateway.panel.wording import Wording
from gateway.runs.starting import Starter
from notifications.monitor import Monitor

M = TypeVar("M", bound=BaseModel)

THEMES = ("auto", "light", "dark")
LANGUAGE_COOKIE, THEME_COOKIE = "footnotes_language", "footnotes_theme"
_HTML = {"Content-Type": "text/html; charset=utf-8"}
_OWN_PATH = re.compile(r"/panel/[!-\[\]-~]*")


@dataclass(repr=False)
class Visit:
    app: App
    monitor: Monitor
    tokens: Tokens
    pages: Sequence[Page]
    request: web.Request
    secret: str
    """The browser's cookie. Before a sign-in it only binds the forms to that browser."""
    url: URL
    """The page that is shown, which after a refused form is not the one that was requested."""
    session: Session | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    """The `{names}` of the page's path."""
    form: MultiDict[str | bytes | bytearray | web.FileField] = field(default_factory=MultiDict)
    refusal: Refusal | None = None

    @property
    def person(self) -> Person:
        assert self.session, "only a page that is open to anyone has no person"
        return self.session.person

    @property
    def starter(self) -> Starter:
        return Starter(self.app.services, self.person, "panel")

    @cached_property
    def language(self) -> Language:
        accepted = re.findall(r"(?:^|,)\s*([a-z]{2})\b", self.request.headers.get("Accept-Language", ""))
        wishes = (self.request.cookies.get(LANGUAGE_COOKIE), *accepted)
        spoken = (language for wish in wishes for language in LANGUAGES if language == wish)
        return next(spoken, self.app.services.settings.chat.language)

    @property
    def theme(self) -> str:
        chosen = self.request.cookies.get(THEME_COOKIE, "")
        return chosen if chosen in THEMES else "auto"

    @cached_property
    def wording(self) -> Wording:
        zone = ZoneInfo(self.app.services.settings.chat.timezone)
        return Wording(self.language, zone, self.app.clock.now())

    @property
    def csrf_token(self) -> str:
        return sessions.csrf_token(self.secret)

    @property
    def is_secure(self) -> bool:
        """Behind a proxy that ends TLS too. A forged header only makes its sender's cookie stricter."""
        headers = self.request.headers
        forwarded = headers.get("X-Forwarded-Proto", "").startswith("https")
        public = URL(self.app.services.settings.server.public_url or "")
        is_public = public.scheme == "https" and public.host_port_subcomponent == headers.get("Host")
        return self.request.secure or forwarded or is_public

    @property
    def menu(self) -> list[Page]:
        return [page for page in self.pages if page.nav and self.may_open(page)]

    @property
    def current_entry(self) -> Page | None:
        above = (page for page in self.menu if self.url.path.startswith(page.path))
        return max(above, key=lambda page: len(page.path), default=None)

    @property
    def back(self) -> str:
        """The page on which the posted form stood."""
        return own_path(self.text("_page"))

    def may_open(self, page: Page) -> bool:
        if self.session is None:
            return page.access == "anyone"
        return page.access != "admin" or self.person.is_admin

    def text(self, name: str) -> str:
        value = self.form.get(name, "")
        return value.replace("\r\n", "\n").replace("\0", "").strip() if isinstance(value, str) else ""

    def fields(self) -> dict[str, str]:
        """The posted fields that were filled in."""
        return {name: self.text(name) for name in self.form if self.text(name) and not name.startswith("_")}

    def query(self, shape: type[M]) -> M:
        """Empty and unknown parameters are passed over."""
        given = {
            name: value for name, value in self.url.query.items() if value and name in shape.model_fields
        }
        return validated(shape, given)

    def with_query(self, **changes: object) -> str:
        """This page's address with some parameters changed. None takes one away."""
        merged = {**self.url.query, **changes}
        return str(self.url.with_query({name: str(value) for name, value in merged.items() if value}))

    async def render(self, template: str, *, status: int = 200, **values: object) -> web.Response:
        """A whole page, whose template extends layout.html."""
        flash = self.session.flash if self.session else None
        if flash:
            await self.app.database.write(sessions.set_flash, self.secret, None)
        calling = await attention.of(self) if self.session else None
        return self.fragment(template, status=status, flash=flash, attention=calling, **values)

    def fragment(self, template: str, *, status: int = 200, **values: object) -> web.Response:
        text = rendering.render(self, template, **values)
        return web.Response(body=text.encode(errors="replace"), status=status, headers=_HTML)

    async def redirect(self, path: str, flash: Phrase | None = None) -> web.Response:
        """`flash` is shown once, on the next page. It is stored until then, so it must hold no secret."""
        if flash and self.session:
            await self.app.database.write(sessions.set_flash, self.secret, flash)
        return web.Response(status=303, headers={"Location": path})

    def download(self, file: File) -> web.Response:
        disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
        headers = {"Content-Type": file.media_type, "Content-Disposition": disposition}
        return web.Response(body=file.content, headers=headers)

    def set_cookie(self, response: web.StreamResponse, name: str, value: str, lifetime: timedelta) -> None:
        seconds = int(lifetime.total_seconds())
        response.set_cookie(
            name, value, max_age=seconds, path="/panel", secure=self.is_secure, httponly=True, samesite="Lax"
        )


def own_path(path: str) -> str:
    """Where a browser may be sent at someone else's word."""
    return path if _OWN_PATH.fullmatch(path) else HOME
