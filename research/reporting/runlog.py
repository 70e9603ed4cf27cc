"""A report's appendix: what the run searched, read and decided, and how the result scores."""

from dataclasses import dataclass, field
from datetime import date, datetime

from acquisition.outcomes import ProviderAttempt
from config.phrases import Phrase, sentences

TARGETS = {"citation_precision": 0.9, "coverage": 0.8, "pages_sanitised": 1.0, "structure": 1.0}
"""The least that each of a run's `Scores` should be."""
TARGET_AGE_DAYS = 30


@dataclass(frozen=True)
class Query:
    text: str
    hit_count: int
    attempts: tuple[ProviderAttempt, ...] = ()
    """Empty for a search of files."""
    failed: bool = False
    """No provider answered, which is not the same as finding nothing."""


@dataclass(frozen=True)
class Publication:
    """What arXiv's own record says of a paper."""

    arxiv_id: str
    authors: tuple[str, ...] = ()
    category: str | None = None
    doi: str | None = None
    journal: str | None = None


@dataclass(frozen=True)
class Reading:
    """One page or file that the run tried to read."""

    url: str
    code: str
    """`ok`, or why it is no source, such as `robots_disallowed`, `truncated` or `mirror`."""
    at: datetime
    detail: Phrase | None = field(default=None, hash=False)
    status: int | None = None
    title: str = ""
    content_hash: str | None = None
    published: date | None = None
    private: bool = False
    """Its words must never enter an outside query."""
    sanitised: dict[str, int] = field(default_factory=dict, hash=False)
    is_clean: bool | None = None
    """A second pass of the sanitiser would change nothing in its text. None if that was not tried."""
    waited_seconds: float = 0
    publication: Publication | None = None
    seen_by: str | None = None
    """The model that read it, when it is an image or a scan."""

    @property
    def ok(self) -> bool:
        return self.code == "ok"


@dataclass(frozen=True)
class Setback:
    """Something that makes the report partial."""

    reason: str
    """`over_budget`, `time_limit` or `model_failed`."""
    cause: Phrase
    effect: Phrase | None = None
    """What was done instead."""

    @property
    def said(self) -> Phrase:
        return sentences(self.effect, self.cause) if self.effect else self.cause


@dataclass(frozen=True)
class Stage:
    name: str
    """Worded in the catalogue's `stage` area."""
    seconds: float
    workers: tuple[tuple[str, str], ...] = ()
    """Each role that took part, with the model that really answered."""
    verdict: Phrase | None = None
    setbacks: tuple[Setback, ...] = ()


@dataclass(frozen=True)
class Scores:
    """Shares from 0 to 1. None means that there was nothing to measure."""

    citation_precision: float | None = None
    coverage: float | None = None
    pages_sanitised: float | None = None
    structure: float | None = None
    median_age_days: int | None = None
    age_matters: bool = False
    """The question is about recent events."""


@dataclass(frozen=True)
class RunLog:
    run_id: str
    started: datetime
    subject: str = ""
    """The asker's keywords, which a follow-up's pronouns point at."""
    depth: str = "balanced"
    queries: tuple[Query, ...] = ()
    stages: tuple[Stage, ...] = ()
    readings: tuple[Reading, ...] = ()
    scores: Scores = Scores()
