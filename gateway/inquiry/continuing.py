"""Runs that go on from an earlier one. They keep its scope, so one in a library never turns to the web."""

from config.errors import Conflict, Invalid
from config.phrases import say
from gateway.inquiry.snapshot import Inquiry
from research.question import checked_question
from research.spec import Depth
from storage.runs.model import Run, Status

_ONE_DEEPER: dict[Depth, Depth] = {"brief": "balanced", "balanced": "deep"}


def can_go_deeper(run: Run) -> bool:
    return Inquiry.of(run).research.depth in _ONE_DEEPER


def deeper(run: Run) -> Inquiry:
    earlier = _going_on_from(run)
    if not can_go_deeper(run):
        raise Invalid(say("chat.deepest_already"))
    goal = "answer" if earlier.research.goal == "talk" else earlier.research.goal
    inquiry = earlier.changed(depth=_ONE_DEEPER[earlier.research.depth], goal=goal)
    return inquiry.model_copy(update={"quiet": False})


def follow_up(run: Run, question: str) -> Inquiry:
    inquiry = _going_on_from(run).changed(
        question=checked_question(question),
        goal="answer",
        mode="research",
        depth="brief",
        is_follow_up=True,
        topic_seeds=(),
        outline=(),
    )
    return inquiry.model_copy(update={"quiet": True, "swarm": None})


def require_finished(run: Run) -> None:
    if run.status in (Status.QUEUED, Status.RUNNING):
        raise Conflict(say("chat.still_at_work", run=run.id))
    if run.status not in (Status.COMPLETED, Status.PARTIAL):
        raise Conflict(say("chat.nothing_to_follow", run=run.id, status=say(f"status.{run.status}")))


def _going_on_from(run: Run) -> Inquiry:
    require_finished(run)
    # Its attachments are among its sources now, and are not fetched again.
    earlier = Inquiry.of(run).model_copy(update={"downloads": {}, "recalled": None, "private": run.private})
    return earlier.changed(follows=run.id, max_sources=None)
