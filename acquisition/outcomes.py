"""What a fetch or a search came to. Failure is a value here, never an exception."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

from acquisition.documents import Document
from config.phrases import Phrase

RobotsUse = Literal["obeyed", "exempt", "off"]
"""`exempt`: a person asked for this one page. `off`: the operator switched robots.txt off."""
Quality = Literal["full", "thin", "clipped"]
"""`thin`: there is little text, and scripts that were not run may add to it."""
CacheUse = Literal["miss", "hit", "revalidated"]


@dataclass(frozen=True)
class Validators:
    """What a site needs in order to say that a page has not changed."""

    etag: str | None = None
    last_modified: str | None = None


@dataclass(frozen=True)
class Raw:
    content: bytes = field(repr=False)
    media_type: str


@dataclass(frozen=True)
class Attempt:
    """One request, or one refusal to make it. A redirect is an attempt of its own."""

    url: str
    code: str
    status: int | None = None
    backend: str = "http"
    seconds: float = 0
    waited_seconds: float = 0
    """Time spent waiting for the origin's turn or its `Retry-After`."""


@dataclass(frozen=True)
class FetchOutcome:
    code: str
    """`ok`, or why there is no document, such as `private_address` or `robots_disallowed`."""
    url: str
    fetched_at: datetime
    """For a page from the cache, when the site last vouched for it."""
    final_url: str | None = None
    status: int | None = None
    backend: str = "http"
    document: Document | None = None
    detail: Phrase | None = None
    """On failure, or beside a clipped or thin document: the cause and the mend."""
    truncated: bool = False
    """The body was clipped at the size limit, so the document must not be cited."""
    bytes_read: int = 0
    private: bool = False
    """It came from a private host, so its words must never enter an outside query."""
    attempts: tuple[Attempt, ...] = ()
    robots: RobotsUse = "obeyed"
    quality: Quality | None = None
    cache: CacheUse = "miss"
    validators: Validators | None = None
    raw: Raw | None = None
    """The bytes of a download; or, beside `no_text`, of an image or a scanned PDF."""
    seen_by: str | None = None
    """The model whose transcript of such a picture is the document."""

    @property
    def ok(self) -> bool:
        return self.code == "ok"


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    snippet: str = ""
    published: date | None = None


@dataclass(frozen=True)
class ProviderAttempt:
    provider: str
    result: Literal["ok", "empty", "failed", "resting"]
    detail: Phrase | None = None
    """Why it failed, in the provider's words where it gave some; or a warning beside its results."""


@dataclass(frozen=True)
class SearchOutcome:
    query: str
    hits: tuple[Hit, ...]
    attempts: tuple[ProviderAttempt, ...]
    """Every provider that was tried, in order. The last one gave the hits."""

    @property
    def failed(self) -> bool:
        """No provider answered, which is not the same as finding nothing."""
        return not any(attempt.result in ("ok", "empty") for attempt in self.attempts)
