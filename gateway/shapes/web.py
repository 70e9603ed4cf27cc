"""A search and a fetch as JSON."""

from datetime import date
from typing import Literal

from gateway.shapes import Reply


class SearchResult(Reply):
    url: str
    title: str
    snippet: str
    published: date | None


class ProviderAttempt(Reply):
    provider: str
    result: Literal["ok", "empty", "failed", "resting"]
    detail: str | None


class Search(Reply):
    ok: bool
    """`false` when no provider answered, which is not the same as finding nothing."""
    query: str
    results: list[SearchResult]
    attempts: list[ProviderAttempt]


class FetchAttempt(Reply):
    url: str
    code: str
    status: int | None
    backend: str
    seconds: float
    waited_seconds: float


class FetchOutcome(Reply):
    ok: bool
    code: str
    """`ok`, or why not, such as `robots_disallowed`."""
    detail: str | None
    url: str
    final_url: str | None
    status: int | None
    backend: str
    title: str | None
    text: str | None
    truncated: bool
    bytes: int
    quality: str | None
    seen_by: str | None
    """For an image or a scan, the model whose transcript the text is."""
    cache: str
    robots: str
    attempts: list[FetchAttempt]
