"""What alerts say about runs and deliveries, and how they look as messages."""

from collections.abc import Sequence
from datetime import datetime

from adapters.message import Bullets, Message, Paragraph, Spans, Text, paragraph_of, spans_of
from config.abridging import abridged
from config.durations import duration
from config.phrases import Phrase, say, verbatim
from config.settings.alerts import EVENTS, Route
from notifications.model import Notice, Offer, State
from notifications.outbox.records import Delivery
from storage.runs.model import GateKind, Run, Status

UNSETTLED, FAILING, TEST = "delivery.unsettled", "route.failing", "route.test"
LONGEST_QUESTION = 200
LONGEST_ANSWER = 600
_MARKS = {"info": "🔹", "warning": "⚠️", "error": "❌"}


def short_answer(summary: str) -> Phrase:
    return verbatim(abridged(summary, LONGEST_ANSWER))


def outcome(run: Run, summary: Phrase | None, now: datetime) -> Notice:
    cost = _cost(run.cost_usd)
    sources = say("alert.sources", count=run.source_count)
    taken = duration(run.seconds_taken(now))
    details = [_question(run), say("alert.facts", asker=_asker(run), taken=taken, sources=sources, cost=cost)]
    if run.status is Status.CANCELLED and run.cancelled_by:
        details.append(say("alert.cancelled_by", who=run.cancelled_by))
    if run.detail:
        details.append(run.detail)
    if summary and summary != run.detail:
        details.append(summary)
    headline = say(f"alert.run_{run.status}", run=run.id)
    return Notice(f"run.{run.status}", headline, tuple(details), ("get_report",), run.id)


def waiting(run: Run, gate: GateKind) -> Notice:
    details = (_question(run), say("alert.gate_advice", asker=_asker(run), run=run.id))
    return Notice("run.waiting", say(f"alert.waits_for_{gate}", run=run.id), details)


def failing(route: Route, why: Phrase | None) -> Notice:
    advice = say("alert.falls_back", route=route.fallback) if route.fallback else say("alert.no_fallback")
    headline = say("alert.route_failing", route=route.name, to=str(route.to))
    return Notice(FAILING, headline, (why, advice) if why else (advice,))


def stalled(run: Run, seconds: float) -> Notice:
    headline = say("alert.run_stalled", run=run.id, time=duration(seconds))
    return Notice(
        "run.stalled", headline, (_question(run), say("alert.stall_advice", asker=_asker(run), run=run.id))
    )


def recovered(run: Run) -> Notice:
    return Notice("run.recovered", say("alert.run_recovered", run=run.id), (_question(run),))


def unsettled(delivery: Delivery) -> Notice:
    details = [say("alert.delivery_was", event=delivery.event, route=delivery.route, to=str(delivery.to))]
    if delivery.detail:
        details.append(delivery.detail)
    if delivery.state is State.UNCERTAIN:
        details.append(say("alert.uncertain_advice"))
    if delivery.run_id:
        details.append(say("alert.show_run", run=delivery.run_id))
    headline = say(f"alert.delivery_{delivery.state}", delivery=delivery.id)
    return Notice(UNSETTLED, headline, tuple(details), ways_to_settle(delivery.state), delivery.id)


def ways_to_settle(state: State) -> tuple[Offer, ...]:
    return ("resend", "mark_delivered" if state is State.UNCERTAIN else "dismiss")


def message(notice: Notice, language: str) -> Message:
    details = (paragraph_of(detail, language) for detail in notice.details)
    return Message((Paragraph(_headline(notice, language)), *details))


def digest(notices: Sequence[Notice], language: str) -> Message:
    """A line for each: its headline and its first detail, which for a run is the question."""
    lines = (
        _headline(notice, language)
        + tuple(span for first in notice.details[:1] for span in (Text(" "), *spans_of(first, language)))
        for notice in notices
    )
    title = Text(say("alert.digest", count=len(notices)).render(language), "strong")
    return Message((Paragraph((title,)), Bullets(tuple(lines))))


def _headline(notice: Notice, language: str) -> Spans:
    return (Text(f"{_MARKS[EVENTS[notice.event]]} "), *spans_of(notice.headline, language))


def _cost(usd: float | None) -> Phrase:
    if usd is None:
        return say("alert.no_cost")
    return say("alert.under_a_cent") if 0 < usd < 0.01 else say("alert.cost", usd=usd)


def _question(run: Run) -> Phrase:
    return say("alert.question", question=abridged(run.question, LONGEST_QUESTION))


def _asker(run: Run) -> str:
    return run.asker_name or str(run.asker)
