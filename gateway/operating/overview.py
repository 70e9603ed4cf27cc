"""What is stored about the state of things, for `status` and `/metrics`. None is unknown, and never zero."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select

from acquisition.fetching.tables import origin_pauses
from config.ids import RunId
from config.settings import Settings
from gateway.operating import pulse
from gateway.operating.allowance import Allowance
from notifications import receipts
from notifications.alerts import ledger as alert_ledger
from notifications.model import State
from notifications.monitor import Usage
from notifications.receipts import Receipt
from notifications.tables import alerts, deliveries
from storage import providers
from storage.providers import ProviderState
from storage.runs import queries
from storage.runs.model import ACTIVE, PARKED, Run, Status
from storage.runs.tables import runs
from storage.spending import ledger
from storage.spending.ledger import calls
from storage.transactions import Reader

RECENT = timedelta(days=7)
MOST_LISTED = 10


@dataclass(frozen=True)
class Call:
    run_id: RunId | None
    provider: str
    what: str
    usd: float | None
    """What is reserved for it."""
    started_at: datetime


@dataclass(frozen=True)
class Spending:
    """The calls to one provider that have ended. A sum is None when no call reported its measure."""

    provider: str
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    credits: float | None
    usd: float | None
    unreported: int
    """Calls for which the provider reported no usage, which the sums of tokens and credits leave out."""
    latest_at: datetime


@dataclass(frozen=True)
class Counts:
    """How many there are of each kind of which only a few are listed."""

    unfinished: int
    failures: int
    uncertain_calls: int
    reservations: int
    unsettled_deliveries: int


@dataclass(frozen=True, kw_only=True)
class Activity:
    """Of the whole installation, or of one run with its workers."""

    unfinished: list[Run]
    failures: list[Run]
    uncertain_calls: list[Call]
    reservations: list[Call]
    unsettled_deliveries: list[Receipt]
    counts: Counts
    usage: list[Spending]
    waiting_deliveries: int
    oldest_waiting_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class Overview:
    at: datetime
    job: Run | None
    activity: Activity
    beat: pulse.Beat | None
    runs: dict[Status, int]
    warnings: list[alert_ledger.Alert]
    providers: list[ProviderState]
    paused_origins: dict[str, datetime]
    storage: list[Usage]


def overview(reader: Reader, settings: Settings, job_id: str | None = None) -> Overview:
    job = None if job_id is None else queries.get(reader, job_id)
    pauses = select(origin_pauses).where(origin_pauses.c.until > reader.now).order_by(origin_pauses.c.origin)
    warnings, _ = alert_ledger.page(
        reader, alert_ledger.IS_OPEN, *([alerts.c.run_id == job.id] if job else [])
    )
    return Overview(
        at=reader.now,
        job=job,
        activity=_of_one_run(reader, job) if job else _of_everything(reader),
        beat=pulse.latest(reader),
        runs=queries.count_by_status(reader),
        warnings=warnings,
        providers=providers.all_known(reader),
        paused_origins={row.origin: row.until for row in reader.all(pauses)},
        storage=Allowance(settings.storage).usage(reader),
    )


def _of_everything(reader: Reader) -> Activity:
    since = reader.now - RECENT
    return _activity(
        reader,
        of_runs=runs.c.finished_at.is_(None) | (runs.c.finished_at > since),
        of_calls=calls.c.started_at > since,
        of_usage=ledger.of_today(reader.now),
        of_deliveries=deliveries.c.prune_at.is_not(None),
    )


def _of_one_run(reader: Reader, run: Run) -> Activity:
    return _activity(
        reader,
        of_runs=runs.c.parent_id == run.id,
        of_calls=ledger.of_run(run),
        of_usage=ledger.of_run(run),
        of_deliveries=deliveries.c.run_id == run.id,
    )


def _activity(
    reader: Reader,
    *,
    of_runs: ColumnElement[bool],
    of_calls: ColumnElement[bool],
    of_usage: ColumnElement[bool],
    of_deliveries: ColumnElement[bool],
) -> Activity:
    unfinished = of_runs & runs.c.status.in_((*ACTIVE, *PARKED))
    failed = of_runs & (runs.c.status == Status.FAILED) & ~runs.c.archived
    uncertain = of_calls & (calls.c.state == "uncertain")
    reserved = of_calls & (calls.c.state == "started") & calls.c.is_paid
    unsettled = (
        of_deliveries
        & deliveries.c.state.in_((State.UNCERTAIN, State.REFUSED))
        & deliveries.c.settled_by.is_(None)
    )
    due_since = func.coalesce(deliveries.c.held_until, deliveries.c.created_at)  # quiet hours are no delay
    oldest = func.min(due_since).filter(due_since <= reader.now)
    line = select(func.count().label("length"), oldest.label("oldest"))
    [waiting] = reader.all(line.where(of_deliveries, deliveries.c.state == State.REQUESTED))
    counts = (
        reader.value(select(func.count()).where(each))
        for each in (unfinished, failed, uncertain, reserved, unsettled)
    )
    return Activity(
        unfinished=queries.oldest(reader, unfinished, limit=MOST_LISTED),
        failures=queries.matching(reader, failed, limit=MOST_LISTED),
        uncertain_calls=_calls(reader, uncertain),
        reservations=_calls(reader, reserved),
        unsettled_deliveries=receipts.page(reader, unsettled, limit=MOST_LISTED)[0],
        counts=Counts(*counts),
        usage=_spending(reader, of_usage),
        waiting_deliveries=waiting.length,
        oldest_waiting_at=waiting.oldest,
    )


def _calls(reader: Reader, which: ColumnElement[bool]) -> list[Call]:
    shown = select(calls.c.run_id, calls.c.provider, calls.c.what, calls.c.usd, calls.c.started_at)
    newest = shown.where(which).order_by(calls.c.started_at.desc()).limit(MOST_LISTED)
    return [Call(**row._asdict()) for row in reader.all(newest)]


def _spending(reader: Reader, which: ColumnElement[bool]) -> list[Spending]:
    sums = (
        func.sum(calls.c[name]).label(name) for name in ("input_tokens", "output_tokens", "credits", "usd")
    )
    unreported = func.count().filter(calls.c.output_tokens.is_(None), calls.c.credits.is_(None))
    latest = func.max(calls.c.started_at).label("latest_at")
    query = select(
        calls.c.provider, func.count().label("calls"), *sums, unreported.label("unreported"), latest
    )
    ended = query.where(which, calls.c.state != "started").group_by(calls.c.provider)
    return [Spending(**row._asdict()) for row in reader.all(ended.order_by(calls.c.provider))]
