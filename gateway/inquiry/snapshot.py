"""The snapshot of a research run or a swarm."""

from typing import Self

from config.ids import RunId
from gateway.runs.presenter import FileFormat
from gateway.runs.snapshot import Snapshot
from research.spec import ResearchSpec
from research.swarm.spec import SwarmSpec


class Inquiry(Snapshot):
    research: ResearchSpec
    swarm: SwarmSpec | None = None
    format: FileFormat = "html"
    model: str | None = None
    budget: float | None = None
    offline: bool = False
    playbook: str | None = None
    """These four as they were asked for, so that a run which follows this one asks for the same."""
    asked_as: str = ""
    """A hash of the request, by which a repeat is known although what it resolves to has moved on."""
    recalled: RunId | None = None
    """An earlier report that may already answer this."""

    @property
    def kind(self) -> str:
        return "swarm" if self.swarm else "research"

    @property
    def title(self) -> str:
        return self.research.question

    def changed(self, **spec: object) -> Self:
        return self.model_copy(update={"research": self.research.model_copy(update=spec)})
