"""Runs that go on from an earlier one. They keep its scope, so one in a library never turns to the web."""

from config.errors import Conflict, Invalid
from config.phrases import say
from gateway.runs.snapshot import Snapshot
from research.question import checked_question
from research.spec import Depth
from storage.runs.model import Run, Status

_ONE_DEEPER: dict[Depth, Depth] = {"brief": "balanced", "balanced": "deep"}


def can_go_deeper(run: Run) -> bool:
    return Snapshot.of(run).research.depth in _ONE_DEEPER


def deeper(run: Run) -> Snapshot:
    earlier = _finished(run)
    if not can_go_deeper(run):
        raise Invalid(say("chat.deepest_already"))
    depth = _ONE_DEEPER[earlier.research.depth]
    snapshot = earlier.changed(depth=depth, follows=run.id, max_sources=None)
    return snapshot.model_copy(update={"quiet": False})


def follow_up(run: Run, question: str) -> Snapshot:
    snapshot = _finished(run).changed(
        question=checked_question(question),
        goal="answer",
        depth="brief",
        follows=run.id,
        is_follow_up=True,
        max_sources=None,
        topic_seeds=(),
        outline=(),
    )
    return snapshot.model_copy(update={"quiet": True})


def _finished(run: Run) -> Snapshot:
    if run.status not in (Status.COMPLETED, Status.PARTIAL):
        raise Conflict(say("chat.nothing_to_follow", run=run.id, status=say(f"status.{run.status}")))
    # Its attachments are among its sources now, and are not fetched again.
    return Snapshot.of(run).model_copy(update={"downloads": {}})
