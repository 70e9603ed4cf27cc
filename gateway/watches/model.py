"""A watch: what a chat follows, on whose behalf, and how its checks have gone."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from adapters.inbound import Sender
from config.ids import DestinationId, RunId, new_id
from config.phrases import Phrase
from gateway.access.people import Person
from gateway.watches.schedule import Schedule

Kind = Literal["run", "crawls", "site", "topic"]

MOST_PER_PERSON = 10
MOST_FAILURES = 5
LEAST_REST: dict[Kind, timedelta] = {"site": timedelta(minutes=15), "topic": timedelta(hours=1)}


@dataclass(frozen=True, kw_only=True)
class Watch:
    id: str = field(default_factory=lambda: new_id("w", 6))
    kind: Kind
    subject: str
    """A run's id, a site's address, or a question."""
    request: dict[str, object] = field(default_factory=dict)
    """As it was typed. Each check resolves it anew, under that day's settings and access."""
    creator: Sender
    destination_id: DestinationId
    topic: str | None
    private: bool
    created_at: datetime
    schedule: Schedule | None = None
    due_at: datetime | None = None
    """None while it is paused."""
    run_id: RunId | None = None
    """The run that it follows, or its check that has not ended."""
    baseline_id: RunId | None = None
    """The check that holds what is known of its site."""
    checked_at: datetime | None = None
    failures: int = 0
    last_error: Phrase | None = None
    coverage: Phrase | None = None

    def answers_to(self, person: Person) -> bool:
        return person.is_admin or str(self.creator.account) in person.accounts

    def turn_after(self, check: datetime) -> datetime:
        assert self.schedule
        return self.schedule.after(check, LEAST_REST[self.kind])
