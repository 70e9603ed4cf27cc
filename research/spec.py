"""What a research run was asked to do: its snapshot, resolved once and stored with the run."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from config.ids import RunId
from research.instructions import InstructionSet
from research.models import ModelChoice

Depth = Literal["brief", "balanced", "deep"]
Mode = Literal["research", "arxiv", "novel"]
Story = Literal["fiction", "nonfiction"]
Offer = Literal["then_start", "then_plan"]


class Attached(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    media_type: str | None = None
    file: str
    """Its name among the run's stored files."""


class Scope(BaseModel):
    """Where a run may read. A run that follows another has the same scope."""

    model_config = ConfigDict(frozen=True)

    web: bool = True
    site: str | None = None
    provider: str | None = None
    library: str | None = None
    library_version: int | None = None
    """The library as it was when the run was asked for."""
    corpus: str | None = None
    files: tuple[str, ...] = ()
    """When set, only these files of the library or folder."""
    attachments: tuple[Attached, ...] = ()
    links: tuple[str, ...] = ()
    """Pages that the asker pointed at."""


class ResearchSpec(BaseModel):
    model_config = ConfigDict(frozen=True)

    question: str
    goal: Literal["answer", "summary", "talk"] = "answer"
    """A summary is of the scope's links or attachments, and its question is only a title."""
    depth: Depth = "balanced"
    scope: Scope = Scope()
    follows: RunId | None = None
    """An earlier run whose sources are read first."""
    is_follow_up: bool = False
    """Search only if those sources fall short, and read the question in the light of the earlier one."""
    language: str | None = None
    """Of the report. Unset: the question's."""
    max_sources: int | None = None
    max_rounds: int = 0
    time_limit_seconds: int = 1800
    allow_thin: bool = False
    topic_seeds: tuple[str, ...] = ()
    outline: tuple[str, ...] = ()
    models: ModelChoice | None = None
    instructions: InstructionSet = InstructionSet()
    mode: Mode = "research"
    story: Story = "nonfiction"
    """The kind of story, in mode `novel`."""
    category: str | None = None
    """In mode `arxiv`, papers are kept to this category, such as `cs.CL` or `cs`."""
    plan_gate: bool = False
    offer: Offer | None = None
    """The plan gate opens before the planner is paid, to offer an earlier report. This is what follows."""
    review_gate: bool = False
    """Wait for a person even if the report gives no personal advice."""
