"""The root message of a run: its question, its asker, and where it stands."""

from dataclasses import dataclass
from datetime import datetime

from adapters.message import (
    Block,
    Bullets,
    Button,
    Mention,
    Message,
    Paragraph,
    Span,
    Text,
    paragraph_of,
    spans_of,
)
from adapters.text import shortened
from config.durations import duration
from config.phrases import Phrase, say
from gateway.presenters import presenter_of
from storage.runs.model import ENDED, PARKED, Run, Status

LONGEST_QUESTION = 500  # an edit has to fit one message on every platform
LONGEST_WORKERS_QUESTION = 60
_TICK_SECONDS = 10


@dataclass(frozen=True)
class Standing:
    """What is known of a run besides its row."""

    now: datetime
    place: int | None = None
    stalled: bool = False
    workers: tuple[Run, ...] = ()


def root_message(run: Run, standing: Standing, language: str, cancel: Button | None) -> Message:
    # Where the platform gave no name, a mention is the only way to show one.
    unnamed = run.asker_name in ("", run.asker.user)
    asker: Span = Mention(run.asker, run.asker.user) if unnamed else Text(run.asker_name)
    byline = say("chat.byline", kind=presenter_of(run).label(run), run=run.id)
    state, *workers = progress_of(run, standing)
    blocks: list[Block] = [
        Paragraph((Text(shortened(run.question, LONGEST_QUESTION), "strong"),)),
        Paragraph((*spans_of(byline, language), Text(" "), asker)),
        *(paragraph_of(each, language) for each in (*presenter_of(run).remarks(run), state)),
    ]
    if workers:
        blocks.append(Bullets(tuple(spans_of(each, language) for each in workers)))
    return Message(tuple(blocks), (cancel,) if cancel else (), transient=True)


def bare_root_message(run: Run, language: str) -> Message:
    """For a channel that may know only that a private run exists."""
    bare = say("chat.private_run", run=run.id, status=say(f"status.{run.status}"))
    return Message((paragraph_of(bare, language),), transient=True)


def progress_of(run: Run, standing: Standing) -> list[Phrase]:
    """The run's own state, and then a line for each of its workers."""
    workers = (
        say(
            "chat.worker",
            question=shortened(each.question, LONGEST_WORKERS_QUESTION),
            state=dotted(*_doing(each)),
        )
        for each in standing.workers
    )
    return [state_of(run, standing), *workers]


def state_of(run: Run, standing: Standing) -> Phrase:
    if standing.place:
        return say("chat.state_queued", place=standing.place)
    facts, seconds = _doing(run), round(run.seconds_taken(standing.now))
    if run.status in ENDED:
        facts.append(duration(seconds))
    elif run.status is Status.RUNNING:
        facts += [duration(seconds - seconds % _TICK_SECONDS)] if seconds >= _TICK_SECONDS else []
        facts += [say("chat.state_restarted")] if run.restarted else []
        facts += [say("chat.state_stalled")] if standing.stalled else []
    facts += [say("chat.spend", usd=run.cost_usd)] if run.cost_usd else []
    return dotted(*facts)


def dotted(first: Phrase, *rest: Phrase) -> Phrase:
    return say("common.dotted", first=first, rest=dotted(*rest)) if rest else first


def _doing(run: Run) -> list[Phrase]:
    if run.status in (*ENDED, *PARKED, Status.CANCELLING):
        doing = say(f"chat.state_{run.status}", by=run.cancelled_by or "")
    else:
        doing = say(f"stage.{run.stage}") if run.stage else say("chat.state_starting")
    return [doing, *presenter_of(run).counts(run)]
