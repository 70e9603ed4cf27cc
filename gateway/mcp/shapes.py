"""What the tools give back, for their output schemas."""

from datetime import datetime
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from acquisition.paging.parts import Chunk, Heading
from gateway.shapes import Reply, Schemas, runs, web
from storage.runs.model import Status


class Refusal(Reply):
    ok: Literal[False]
    code: str
    detail: str | None
    """The cause and the mend."""


class _Followed(Reply):
    next: str | None
    """What to do to see it through. `null` once it has ended."""


class ResearchRun(runs.ResearchRun, _Followed):
    gate: runs.PlanGate | runs.AwaitsReview | None  # type: ignore[assignment]  # without the draft


class CrawlRun(runs.CrawlRun, _Followed):
    pass


AnyRun = ResearchRun | CrawlRun | runs.LibraryRun | runs.WatchRun


class Listed(Reply):
    id: str
    kind: str
    status: Status
    question: str
    created_at: datetime


class Runs(Reply):
    runs: list[Listed]


class Libraries(Reply):
    libraries: list[str]


class Passages(Reply):
    items: list[runs.Passage]


class Window(web.FetchOutcome):
    offset: int
    next_offset: int | None
    total_characters: int


class Outline(web.FetchOutcome):
    outline: list[Heading]


class Chunks(web.FetchOutcome):
    chunks: list[Chunk]


class OneChunk(web.FetchOutcome):
    chunk: int


class Digest(web.FetchOutcome):
    is_whole: bool
    matches_query: bool


@cache
def schema_of(shape: Any) -> dict[str, Any]:
    """Some clients check a failure against the schema too, so it allows for one."""
    marks = {"untrusted": {"type": "string"}, "ok": {"type": "boolean"}}
    either = TypeAdapter(shape | Refusal).json_schema(schema_generator=Schemas)
    return {"type": "object", "properties": marks, "required": [*marks], **either}
