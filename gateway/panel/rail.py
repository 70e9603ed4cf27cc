"""How far a run has come: its stages in order, each with the time that it took."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from gateway.inquiry.snapshot import Inquiry
from storage.runs.events import Event
from storage.runs.model import ACTIVE, Run, Status

State = Literal["done", "current", "halted", "failed", "ahead"]
_ORDER = (
    "downloading",
    "planning",
    "searching",
    "crawling",
    "reading",
    "following_gaps",
    "indexing",
    "writing",
    "checking",
    "reviewing",
    "revising",
)


@dataclass(frozen=True)
class Stop:
    stage: str
    state: State
    seconds: float | None


def rail_of(run: Run, events: Sequence[Event], now: datetime) -> list[Stop]:
    """The stages that it has been through, and those that it is sure to come to."""
    seconds: defaultdict[str, float] = defaultdict(float)
    for event, until in zip(events, [*(each.at for each in events[1:]), now], strict=False):
        if event.type == "progress":
            seconds[event.data["stage"]] += (until - event.at).total_seconds()
    if run.status in (Status.COMPLETED, Status.PARTIAL):
        return [Stop(stage, "done", seconds[stage]) for stage in _ORDER if stage in seconds]
    furthest = max((place for place, stage in enumerate(_ORDER) if stage in seconds), default=-1)
    latest = next((each.data["stage"] for each in reversed(events) if each.type == "progress"), None)
    stops = []
    for place, stage in enumerate(_ORDER):
        if stage == latest:
            stops.append(Stop(stage, _state_of_latest(run), seconds[stage]))
        elif stage in seconds:
            stops.append(Stop(stage, "done", seconds[stage]))
        elif place > furthest and stage in _expected(run):
            stops.append(Stop(stage, "ahead", None))
    return stops


def _state_of_latest(run: Run) -> State:
    if run.status in ACTIVE:
        return "current"
    return "failed" if run.status is Status.FAILED else "halted"


def _expected(run: Run) -> tuple[str, ...]:
    if run.kind not in ("research", "swarm"):
        return {"crawl": ("crawling",), "library": ("indexing",)}.get(run.kind, ())
    reading = ("reading",) if run.kind == "research" else ()
    judging = ("checking", "reviewing") if Inquiry.of(run).research.models else ()
    return ("planning", "searching", *reading, "writing", *judging)
