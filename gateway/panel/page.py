"""How a page is declared. Every path is written from the root, as in `/panel/runs/{id}`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from aiohttp import web

from config.phrases import Phrase

if TYPE_CHECKING:
    from gateway.panel.visit import Visit

HOME = "/panel/"
LARGEST_FORM = 256 * 1024

Handler = Callable[["Visit"], Awaitable[web.StreamResponse]]
Access = Literal["anyone", "member", "admin"]
Group = Literal["research", "delivery", "manage"]


@dataclass(frozen=True)
class Nav:
    """An entry of the menu. It is the current one for every path that begins with its page's."""

    label: Phrase
    icon: str
    """The id of a symbol in static/icons.svg."""
    group: Group = "research"


@dataclass(frozen=True)
class Page:
    method: Literal["GET", "POST"]
    path: str
    handler: Handler
    access: Access
    nav: Nav | None = None
    largest_body: int = LARGEST_FORM


def get(path: str, handler: Handler, access: Access, nav: Nav | None = None) -> Page:
    return Page("GET", path, handler, access, nav)


def post(path: str, handler: Handler, access: Access, *, largest_body: int = LARGEST_FORM) -> Page:
    """The handler gets only forms of our own. If it raises, the form comes back filled in, with the error."""
    return Page("POST", path, handler, access, largest_body=largest_body)
