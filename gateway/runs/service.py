"""Admits, cancels and ends runs. Each is one transaction, which the caller owns."""

from collections.abc import Callable, Sequence

from config.errors import Conflict, FootnotesError, Forbidden
from config.ids import RunId
from config.phrases import say
from config.settings.gateway import RunSettings
from gateway.access.people import Person
from storage import audit
from storage.runs import life, queries
from storage.runs.model import ACTIVE, OWNED, Ending, NewRun, Run, Status
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction

# Told of a run's end in the transaction that ends it: the reply in chat, and the alert.
Announcer = Callable[[Transaction, Run], None]


class QueueFull(FootnotesError):
    code = "queue_full"


class Runs:
    def __init__(self, settings: RunSettings, announcers: Sequence[Announcer]) -> None:
        self._settings = settings
        self._announcers = announcers

    def start(self, tx: Transaction, new: NewRun) -> Run:
        if new.request_key and (earlier := queries.matching(tx, runs.c.request_key == new.request_key)):
            if earlier[0].snapshot != new.snapshot:
                raise Conflict(say("request.key_reused"), code="idempotency_key_reused")
            return earlier[0]
        at_once, waiting = self._settings.at_once, self._settings.waiting
        if queries.count(tx, runs.c.status.in_(ACTIVE)) >= at_once + waiting:
            raise QueueFull(say("request.queue_full", running=at_once, waiting=waiting))
        return life.create(tx, new)

    def unfailed_under(self, tx: Transaction, request_key: str) -> Run | None:
        """The run with this key. One that failed or was cancelled gives the key up, to be tried again."""
        keyed = runs.c.request_key == request_key
        tx.execute(
            runs.update()
            .where(keyed, runs.c.status.in_((Status.FAILED, Status.CANCELLED)))
            .values(request_key=None)
        )
        return next(iter(queries.matching(tx, keyed)), None)

    def cancel(self, tx: Transaction, run_id: str, by: Person) -> Run:
        run = queries.get(tx, run_id)
        if not by.may_steer(run):
            raise Forbidden(say("access.not_yours"))
        cancelling = life.request_cancel(tx, run, by.name)
        if run.status is not Status.CANCELLING:
            audit.record(tx, by.account, say("audit.cancelled", run=run.id))
        # Work that is under way has to stop first, and its runner ends the run then.
        return cancelling if run.status in OWNED else self.end(tx, cancelling, None)

    def end(self, tx: Transaction, run: Run, ending: Ending | None) -> Run:
        ended = life.end(tx, run, ending)
        for announce in self._announcers:
            announce(tx, ended)
        return ended

    def places(self, reader: Reader) -> dict[RunId, int]:
        """The place of each run that has to wait. One that a free slot is about to take has none."""
        active = queries.statuses_of_active(reader)
        queued = [run_id for run_id, status in active if status == Status.QUEUED]
        free_slots = max(0, self._settings.at_once - (len(active) - len(queued)))
        return {run_id: place for place, run_id in enumerate(queued[free_slots:], start=1)}
