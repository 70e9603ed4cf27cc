"""A run, and the ways in which its job can end."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from sqlalchemy import Row

from config.addresses import Account
from config.ids import DestinationId, RunId
from config.phrases import Phrase


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    CANCELLING = "cancelling"
    INTERRUPTED = "interrupted"
    COMPLETED = "completed"
    PARTIAL = "partial"
    FAILED = "failed"
    CANCELLED = "cancelled"


DEFAULT_PROJECT = "default"
SCHEDULED = "schedule"  # the origin of a watch's check
OWNED = (Status.RUNNING, Status.CANCELLING)
ACTIVE = (Status.QUEUED, *OWNED)
PARKED = (Status.WAITING, Status.INTERRUPTED)
ENDED = (Status.COMPLETED, Status.PARTIAL, Status.FAILED, Status.CANCELLED)


@dataclass(frozen=True, kw_only=True)
class NewRun:
    kind: str
    question: str
    snapshot: dict[str, Any]
    """The job's options, resolved once."""
    asker: Account
    asker_name: str
    origin: str
    """The door that it came through: a platform, `terminal`, `cli` or `api`."""
    destination_id: DestinationId | None = None
    """The chat in which it was asked."""
    topic: str | None = None
    private: bool = False
    project: str = DEFAULT_PROJECT
    parent_id: RunId | None = None
    request_key: str | None = None
    """A caller's idempotency key."""


@dataclass(frozen=True, kw_only=True)
class Run(NewRun):
    id: RunId
    serial: int
    budget_scope: str
    status: Status
    epoch: int
    """Raised by every claim. A write that names an older one is refused."""
    owner: str | None
    lease_until: datetime | None
    fruitless_claims: int
    restarted: bool
    stage: str | None
    source_count: int
    facts: dict[str, int]
    """Further counts that its job shows, such as a crawl's queued pages."""
    cost_usd: float | None
    summary: str | None
    reason: str | None
    detail: Phrase | None
    cancelled_by: str | None
    cancelled_at: datetime | None
    alert_due: bool
    """It has ended, and its alert has not been raised yet."""
    archived: bool
    size: int | None
    """The bytes of its files and its journal, as stored. They are counted when it ends."""
    created_at: datetime
    started_at: datetime | None
    progress_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def from_row(cls, row: Row[Any]) -> "Run":
        values: dict[str, Any] = row._asdict()
        values.update(status=Status(row.status), asker=Account.stored(row.asker))
        return cls(**values)

    def seconds_taken(self, now: datetime) -> float:
        return max(0, ((self.finished_at or now) - (self.started_at or self.created_at)).total_seconds())


@dataclass(frozen=True)
class Shortfall:
    reason: str
    """A code for programs, such as `no_results`."""
    detail: Phrase
    """The cause and the mend, for people."""


@dataclass(frozen=True)
class Finished:
    result: bytes
    """The job's own JSON."""
    summary: str
    """The short answer, as plain text without footnote markers."""
    source_count: int
    partial: Shortfall | None = None


@dataclass(frozen=True)
class Failed:
    why: Shortfall
    result: bytes | None = None
    """What was tried, when there is something to show."""


GateKind = Literal["plan", "review"]


@dataclass(frozen=True)
class Gate:
    """The job goes on once a person has decided: see `Journal.decision`."""

    kind: GateKind
    key: str
    """Each showing has its own, such as `plan/2` after an edit."""
    subject: bytes
    """The job's own JSON of what is to be decided."""


@dataclass(frozen=True)
class Child:
    question: str
    snapshot: dict[str, Any]
    kind: str = "research"


@dataclass(frozen=True)
class Delegated:
    """The job goes on once these runs have ended: see `Journal.children`."""

    children: tuple[Child, ...]


Ending = Finished | Failed
Outcome = Ending | Gate | Delegated
