"""A run as JSON: what every run has, and what each kind adds."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, RootModel

from gateway.shapes import Done, Reply
from gateway.shapes.web import FetchOutcome
from research.spec import Depth
from storage.runs.model import Status


class RunSummary(Reply):
    id: str
    kind: str
    status: Status
    reason: str | None
    """Why it fell short, as a code such as `no_results`."""
    detail: str | None
    """The same, as a sentence."""
    question: str
    answer: str | None
    """The short answer, without footnotes."""
    place: int | None = None
    """In the queue. Only a single run that waits for a slot has it."""
    stage: str | None
    sources_read: int
    cost_usd: float | None
    asker: str
    origin: str
    """The door that it came through."""
    project: str
    archived: bool
    cancelled_by: str | None
    cancelled_at: datetime | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Evidence(Reply):
    source: int
    """The `n` of a source."""
    quote: str
    """Verbatim."""


class Claim(Reply):
    text: str
    evidence: list[Evidence]


class Flagged(Reply):
    text: str
    why: str
    """A code, such as `source_not_read` or `number_differs`."""
    detail: dict[str, Any] | None


class Source(Reply):
    n: int
    url: str
    """A web address, or the name of a file."""
    title: str
    published: date | None
    fetched: datetime
    publication: dict[str, Any] | None
    seen_by: str | None
    """The model that read it, when it is an image or a scan."""


class Usage(Reply):
    model_calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    """`null` when it is not known."""


class PlannedTask(Reply):
    question: str
    queries: list[str]
    reason: str


class PlanGate(Reply):
    kind: Literal["plan"]
    key: str
    tasks: list[PlannedTask]
    outline: list[str]
    estimated_usd: float | None
    remote_endpoints: list[str]
    notice: str | None


class AwaitsReview(Reply):
    kind: Literal["review"]
    key: str
    why: str


class ReviewGate(AwaitsReview):
    report: str


class ResearchRun(RunSummary):
    kind: Literal["research", "swarm"]
    depth: Depth
    gate: PlanGate | ReviewGate | None
    """What it waits for a person to decide."""
    remarks: list[str]
    """Which remote endpoints see excerpts of its files, and an earlier report that may answer it."""
    answered: bool
    report: str | None
    """Markdown."""
    claims: list[Claim]
    """What the report's body states, in order."""
    flagged: list[Flagged]
    """What was kept out."""
    sources: list[Source]
    usage: Usage


class CrawledPage(FetchOutcome):
    text: None
    depth: int
    content_hash: str | None
    mirror_of: str | None


class CrawlRun(RunSummary):
    kind: Literal["crawl"]
    url: str
    library: str | None
    report: str | None
    """Its index, as Markdown."""
    pages: list[CrawledPage]
    cut_short: list[str]
    more_found: int


class Skipped(Reply):
    name: str
    code: str
    detail: str


class Passage(Reply):
    name: str
    title: str
    heading: str
    excerpt: str
    score: float
    url: str | None


class LibraryRun(RunSummary):
    """The counts, or the `items` of a search, are there once it has finished."""

    kind: Literal["library"]
    library: str
    action: Literal["add", "refresh", "search"]
    version: int | None = None
    files: int | None = None
    added: int | None = None
    changed: int | None = None
    removed: int | None = None
    skipped: list[Skipped] = Field([])
    items: list[Passage] = Field([])


class WatchRun(RunSummary):
    """One check of a watched site. What it found is there once it has finished."""

    kind: Literal["watch"]
    watch: str
    is_baseline: bool | None = None
    watching: int | None = None
    found: int | None = None
    is_full: bool | None = None
    became_full: bool | None = None
    counts: dict[str, int] = Field({})
    top: list[dict[str, Any]] = Field([])
    diff: str | None = None


class Run(RootModel[Annotated[ResearchRun | CrawlRun | LibraryRun | WatchRun, Field(discriminator="kind")]]):
    model_config = ConfigDict(defer_build=True)


class DeletedRun(Done):
    id: str
    deleted: Literal[True]
