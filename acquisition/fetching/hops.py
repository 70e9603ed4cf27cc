"""What passes through the stages of a fetch, and how stages are put together."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

import httpx

from acquisition.outcomes import Attempt, CacheUse, Validators
from acquisition.transport.bodies import Body, SizeLimit
from acquisition.transport.failures import TimeLimit
from acquisition.urls import host_of, origin_of


@dataclass
class Trail:
    """What the hops of one fetch share."""

    attempts: list[Attempt] = field(default_factory=list)
    cookies: httpx.Cookies = field(default_factory=httpx.Cookies)
    """Some sites redirect until their cookie comes back. None outlives the fetch."""
    waited_seconds: float = 0
    private: bool = False
    refreshed: bool = False
    """A `<meta refresh>` was followed."""


@dataclass(frozen=True)
class Hop:
    url: httpx.URL
    time: TimeLimit
    size: SizeLimit
    obeys_robots: bool = False
    delay: float = 0
    """The least time between this request's start and the next one's at the same origin."""
    in_scope: Callable[[str], bool] | None = None
    known: Validators | None = None
    fresh: bool = False
    local_only: bool = False
    may_be_private: bool = True
    cookie: str | None = None
    """The browser's, when the hop is one of its navigations."""
    backend: str = "http"
    trail: Trail = field(default_factory=Trail)

    @property
    def host(self) -> str:
        return host_of(self.url)

    @property
    def origin(self) -> str:
        return origin_of(self.url)


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: Body
    """Empty unless the status is a success."""
    backend: str = "http"
    cache: CacheUse = "miss"
    checked_at: datetime | None = None
    """For a reply from the cache."""
    refresh: str | None = None
    """Where the page's `<meta refresh>` leads."""

    @property
    def content_type(self) -> str | None:
        return next(reversed(self.headers.get_list("content-type")), None)

    @property
    def media_type(self) -> str:
        return (self.content_type or "").partition(";")[0].strip().lower()

    @property
    def validators(self) -> Validators | None:
        etag, last_modified = (_sendable(self.headers.get(name)) for name in ("etag", "last-modified"))
        return Validators(etag, last_modified) if etag or last_modified else None

    @property
    def succeeded(self) -> bool:
        return httpx.codes.is_success(self.status)

    @property
    def location(self) -> str | None:
        redirects = self.status in (301, 302, 303, 307, 308)
        return next(iter(self.headers.get_list("location")), None) if redirects else self.refresh

    @property
    def is_challenge(self) -> bool:
        """Cloudflare and AWS mark their bot walls with a header."""
        marks = (self.headers.get("cf-mitigated"), self.headers.get("x-amzn-waf-action"))
        return "challenge" in marks or "captcha" in marks

    @property
    def asks_to_wait(self) -> bool:
        return self.status in (429, 503) and not self.is_challenge


Send = Callable[[Hop], Awaitable[Reply]]
Stage = Callable[[Send, Hop], Awaitable[Reply]]
"""Passes the hop on, any number of times, or raises `RequestFailed`."""


def chain(*stages: Stage, to: Send) -> Send:
    for stage in reversed(stages):
        to = partial(stage, to)
    return to


def _sendable(value: str | None) -> str | None:
    return value if value and len(value) <= 1024 and value.isascii() and value.isprintable() else None
