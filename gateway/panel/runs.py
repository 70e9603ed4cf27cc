"""A run with all that its pages show, read at one moment."""

from dataclasses import dataclass
from functools import cached_property

from acquisition.crawling import Crawl
from config.errors import NotFound
from config.phrases import Phrase, say
from gateway.chat.root_message import Standing, state_of
from gateway.chat.turn import Services
from gateway.crawls.presenter import crawl_of
from gateway.inquiry.continuing import can_go_deeper
from gateway.inquiry.presenter import report_of
from gateway.inquiry.snapshot import Inquiry
from gateway.panel.footnotes import Footnotes
from gateway.panel.rail import Stop, rail_of
from gateway.panel.visit import Visit
from gateway.presenters import presenter_of
from gateway.runs.browsing import visible_run
from gateway.runs.presenter import Presenter
from notifications.monitor import is_stalled
from research.gates import PlanProposal, ReviewRequest
from research.report import Report
from storage.runs import events, gates, queries
from storage.runs.gates import OpenGate
from storage.runs.model import ACTIVE, ENDED, Run, Status
from storage.transactions import Reader


def path_of(run_id: str) -> str:
    return f"/panel/runs/{run_id}"


@dataclass(frozen=True)
class Listed:
    """As much of a run as a list shows."""

    run: Run

    @property
    def path(self) -> str:
        return path_of(self.run.id)

    @property
    def presenter(self) -> Presenter:
        return presenter_of(self.run)

    @property
    def is_active(self) -> bool:
        return self.run.status in ACTIVE

    @property
    def has_ended(self) -> bool:
        return self.run.status in ENDED


@dataclass(frozen=True)
class Opened(Listed):
    standing: Standing
    rail: list[Stop]
    latest_event: int
    gate: OpenGate | None
    result: Report | Crawl | None

    @classmethod
    def of(cls, reader: Reader, run: Run, services: Services) -> "Opened":
        happened = events.after(reader, run.id)
        standing = Standing(
            reader.now,
            services.runs.places(reader).get(run.id) if run.status is Status.QUEUED else None,
            is_stalled(run, reader.now, services.settings.monitor),
            tuple(queries.children(reader, run.id)),
        )
        gate = gates.undecided(reader, run.id) if run.status is Status.WAITING else None
        rail = rail_of(run, happened, reader.now)
        return cls(run, standing, rail, len(happened), gate, _result(reader, run))

    @property
    def state(self) -> Phrase:
        return state_of(self.run, self.standing)

    @property
    def workers(self) -> list[Listed]:
        return [Listed(each) for each in self.standing.workers]

    @cached_property
    def plan(self) -> PlanProposal | None:
        gate = self.gate
        return PlanProposal.model_validate_json(gate.subject) if gate and gate.kind == "plan" else None

    @cached_property
    def review(self) -> ReviewRequest | None:
        gate = self.gate
        return ReviewRequest.model_validate_json(gate.subject) if gate and gate.kind == "review" else None

    @property
    def report(self) -> Report | None:
        """The published one, or the draft that waits for review."""
        if self.review:
            return self.review.report
        return self.result if isinstance(self.result, Report) else None

    def required_report(self) -> Report:
        if not self.report:
            raise NotFound(say("request.no_report", run=self.run.id, status=say(f"status.{self.run.status}")))
        return self.report

    @cached_property
    def footnotes(self) -> Footnotes:
        return Footnotes(self.required_report())

    @property
    def is_published(self) -> bool:
        return isinstance(self.result, Report) and self.run.status in (Status.COMPLETED, Status.PARTIAL)

    @property
    def uses_a_model(self) -> bool:
        return Inquiry.of(self.run).research.models is not None

    @property
    def can_go_deeper(self) -> bool:
        return can_go_deeper(self.run)


async def opened(visit: Visit) -> Opened:
    """The run that the path names, if the visitor may see it."""

    def read(reader: Reader) -> Opened:
        return Opened.of(reader, visible_run(reader, visit.person, visit.params["id"]), visit.app.services)

    return await visit.app.database.read(read)


def _result(reader: Reader, run: Run) -> Report | Crawl | None:
    if run.kind in ("research", "swarm"):
        return report_of(reader, run)
    return crawl_of(reader, run) if run.kind == "crawl" else None
