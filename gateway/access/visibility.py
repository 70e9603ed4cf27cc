"""A run is visible where it was asked, to its asker, and to admins. What counts is who will read it."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, false, true

from config.errors import NotFound
from config.ids import DestinationId
from config.phrases import say
from gateway.access.people import Person
from storage import destinations
from storage.runs import queries
from storage.runs.model import SCHEDULED, Run
from storage.runs.tables import runs
from storage.transactions import Reader


@dataclass(frozen=True)
class Readers:
    """Whoever will see an answer: everyone in a chat, or one person who is there."""

    destination: DestinationId | None
    topic: str | None
    alone: Person | None = None

    @classmethod
    def only(cls, reader: Reader, person: Person) -> "Readers":
        """Someone at a door that is no chat. They see what they would in their direct chat with the bot."""
        return cls(destinations.find(reader, person.account.direct), None, person)

    @property
    def may_see(self) -> ColumnElement[bool]:
        # A private thread has fewer members than the channel that it is in.
        open_to_chat = ~runs.c.private | runs.c.topic.is_(None)
        in_this_topic = runs.c.topic == self.topic if self.topic else open_to_chat
        in_this_chat = runs.c.destination_id == self.destination if self.destination else false()
        asked_here = in_this_chat & (open_to_chat | in_this_topic)
        if self.alone is None:
            return asked_here
        return true() if self.alone.is_admin else asked_here | runs.c.asker.in_(self.alone.accounts)

    def runs(self, reader: Reader, *conditions: ColumnElement[bool], limit: int) -> list[Run]:
        asked_for = runs.c.parent_id.is_(None) & (runs.c.origin != SCHEDULED)
        return queries.matching(reader, self.may_see, asked_for, *conditions, limit=limit)

    def can_see(self, reader: Reader, run_id: str) -> bool:
        return queries.exists(reader, self.may_see, runs.c.id == run_id)

    def run(self, reader: Reader, run_id: str) -> Run:
        """A run that they may not see is answered like one that does not exist."""
        is_an_id = run_id.isprintable()  # PostgreSQL refuses even to compare a NUL
        for run in queries.matching(reader, self.may_see, runs.c.id == run_id) if is_an_id else ():
            return run
        raise NotFound(say("access.no_such_run_here", run=run_id[:40]))
