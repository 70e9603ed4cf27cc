"""The root message of a run: its question, its asker, and where it stands."""

from dataclasses import dataclass
from datetime import datetime

from adapters.message import Button, Mention, Message, Paragraph, Span, Text, paragraph_of, spans_of
from adapters.text import shortened
from config.phrases import Phrase, say
from gateway.runs.snapshot import Snapshot
from notifications.alerts.wording import duration
from storage.runs.model import ENDED, Run, Status

LONGEST_QUESTION = 600  # an edit has to fit one message on every platform
_TICK_SECONDS = 10


@dataclass(frozen=True)
class Standing:
    """What is known of a run besides its row."""

    now: datetime
    place: int | None = None
    stalled: bool = False


def root_message(run: Run, standing: Standing, language: str, cancel: Button | None) -> Message:
    # Where the platform gave no name, a mention is the only way to show one.
    unnamed = run.asker_name in ("", run.asker.user)
    asker: Span = Mention(run.asker, run.asker.user) if unnamed else Text(run.asker_name)
    byline = say("chat.byline", kind=kind_of(run), run=run.id)
    blocks = (
        Paragraph((Text(shortened(run.question, LONGEST_QUESTION), "strong"),)),
        Paragraph((*spans_of(byline, language), Text(" "), asker)),
        paragraph_of(state_of(run, standing), language),
    )
    return Message(blocks, (cancel,) if cancel else (), transient=True)


def kind_of(run: Run) -> Phrase:
    spec = Snapshot.of(run).research
    if spec.goal == "summary":
        return say("chat.kind_summary")
    kind = say("chat.kind_follow_up") if spec.is_follow_up else say(f"chat.kind_{spec.depth}")
    return say("chat.kind_in_library", kind=kind, library=spec.scope.library) if spec.scope.library else kind


def state_of(run: Run, standing: Standing) -> Phrase:
    if run.status is Status.QUEUED:
        return (
            say("chat.state_queued", place=standing.place) if standing.place else say("chat.state_starting")
        )
    if run.status in (Status.CANCELLING, Status.CANCELLED):
        return say(f"chat.state_{run.status}", by=run.cancelled_by or "")
    seconds = round(run.seconds_taken(standing.now))
    if run.status in ENDED:
        facts = [
            say(f"chat.state_{run.status}"),
            say("chat.sources", count=run.source_count),
            duration(seconds),
        ]
    else:
        facts = [say(f"stage.{run.stage}") if run.stage else say("chat.state_starting")]
        facts += [say("chat.sources", count=run.source_count)] if run.source_count else []
        facts += [duration(seconds - seconds % _TICK_SECONDS)] if seconds >= _TICK_SECONDS else []
        facts += [say("chat.state_restarted")] if run.restarted else []
        facts += [say("chat.state_stalled")] if standing.stalled else []
    facts += [say("chat.spend", usd=run.cost_usd)] if run.cost_usd else []
    return dotted(*facts)


def dotted(first: Phrase, *rest: Phrase) -> Phrase:
    return say("common.dotted", first=first, rest=dotted(*rest)) if rest else first
