"""What the browser is sent to do. It downloads no document itself: it asks whoever sent it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import httpx


@dataclass(frozen=True)
class Navigation:
    url: httpx.URL
    is_main: bool
    """Of the page itself, and not of a frame in it."""
    cookie: str | None


@dataclass(frozen=True)
class Served:
    content: bytes
    headers: Mapping[str, str]


@dataclass(frozen=True)
class Errand:
    url: httpx.URL
    wanted: Literal["markup", "picture"]
    most_bytes: int
    """Markup is cut a little past this, so that the caller can tell."""
    serve: Callable[[Navigation], Awaitable[Served]]
    """A `RequestFailed` for the main frame ends the errand."""
