"""What happens to a run, and who is told. Each change is one transaction, which the caller owns."""

from collections import Counter
from collections.abc import Callable, Sequence

from config.errors import Conflict, FootnotesError, Forbidden
from config.ids import RunId
from config.phrases import say
from config.settings.gateway import RunSettings
from gateway.access.people import Person
from storage import audit
from storage.runs import life, queries
from storage.runs.model import ENDED, Delegated, Ending, Gate, NewRun, Outcome, Run, Shortfall, Status
from storage.runs.tables import runs
from storage.spending import ledger
from storage.spending.ledger import DoubtfulCall
from storage.transactions import Reader, Transaction

# Told that a run has ended or waits for a person, in the transaction that makes it so.
Announcer = Callable[[Transaction, Run], None]


class QueueFull(FootnotesError):
    code = "queue_full"


class Runs:
    def __init__(
        self,
        settings: RunSettings,
        announcers: Sequence[Announcer],
        slots: Callable[[Reader], int] | None = None,
    ) -> None:
        self._settings = settings
        self._announcers = announcers
        self.slots = slots or (lambda _: settings.at_once)
        """How many runs all processes together work at once."""
        self.on_start: list[Announcer] = []

    def start(self, tx: Transaction, new: NewRun) -> Run:
        if new.request_key and (earlier := queries.matching(tx, runs.c.request_key == new.request_key)):
            if _request_of(earlier[0]) != _request_of(new):
                raise Conflict(say("request.key_reused"), code="idempotency_key_reused")
            return earlier[0]
        self.require_room(tx)
        return self.create(tx, new)

    def is_full(self, reader: Reader) -> bool:
        return queries.count_active(reader) >= self.slots(reader) + self._settings.waiting

    def require_room(self, reader: Reader) -> None:
        if self.is_full(reader):
            at_once, waiting = self.slots(reader), self._settings.waiting
            raise QueueFull(say("request.queue_full", running=at_once, waiting=waiting))

    def create(self, tx: Transaction, new: NewRun) -> Run:
        """Past the queue's limit: for a run that its own process will work, or that a schedule starts."""
        run = life.create(tx, new)
        for tell in self.on_start:
            tell(tx, run)
        return run

    def unfailed_under(self, tx: Transaction, request_key: str) -> Run | None:
        """The run with this key. One that failed or was cancelled gives the key up, to be tried again."""
        keyed, fruitless = (
            runs.c.request_key == request_key,
            runs.c.status.in_((Status.FAILED, Status.CANCELLED)),
        )
        tx.execute(runs.update().where(keyed, fruitless).values(request_key=None))
        return next(iter(queries.matching(tx, keyed)), None)

    def places(self, reader: Reader) -> dict[RunId, int]:
        """The place of each run that has to wait. One that a free slot is about to take has none."""
        active = queries.statuses_of_active(reader)
        queued = [run_id for run_id, status in active if status == Status.QUEUED]
        free_slots = max(0, self.slots(reader) - (len(active) - len(queued)))
        return {run_id: place for place, run_id in enumerate(queued[free_slots:], start=1)}

    def cancel(self, tx: Transaction, run_id: str, by: Person) -> Run:
        run = steerable(tx, run_id, by)
        stopped = self.stop(tx, run, by.name)
        if run.status is not Status.CANCELLING:
            audit.record(tx, by.account, say("audit.cancelled", run=run.id))
        return stopped

    def stop(self, tx: Transaction, run: Run, by: str, why: Shortfall | None = None) -> Run:
        """Work under way has to stop first: its runner, or its last child, ends the run then."""
        run = life.request_cancel(tx, run, by, why)
        children = [child for child in queries.children(tx, run.id) if child.status not in ENDED]
        for child in children:
            self.stop(tx, child, by)
        return queries.get(tx, run.id) if run.owner or children else self.end(tx, run, None)

    def put_down(self, tx: Transaction, run: Run, outcome: Outcome | None, *, orderly: bool) -> None:
        """A claimed run's work has stopped: with its job's outcome, or with none, cut off."""
        doubtful = ledger.abandon_unanswered(tx, run)
        match outcome:
            case _ if run.status is Status.CANCELLING:
                self.end(tx, run, None)
            case Gate():
                self._announce(tx, life.wait_at(tx, run, outcome))
            case Delegated(children):
                life.delegate(tx, run, children)
            case None if doubtful or not self._settings.auto_resume:
                self.interrupt(tx, run, _why_interrupted(doubtful))
            case None:
                life.release(tx, run, orderly=orderly)
            case _:
                self.end(tx, run, outcome)

    def end(self, tx: Transaction, run: Run, ending: Ending | None) -> Run:
        ended = life.end(tx, run, ending)
        self._announce(tx, ended)
        if run.parent_id and all(child.status in ENDED for child in queries.children(tx, run.parent_id)):
            parent = queries.get(tx, run.parent_id)
            if parent.status is Status.CANCELLING:
                self.end(tx, parent, None)
            else:
                life.requeue(tx, parent)
        return ended

    def interrupt(self, tx: Transaction, run: Run, why: Shortfall) -> None:
        self._announce(tx, life.interrupt(tx, run, why))
        if run.parent_id and (parent := queries.get(tx, run.parent_id)).status is Status.RUNNING:
            self.interrupt(tx, parent, why)

    def _announce(self, tx: Transaction, run: Run) -> None:
        for announce in self._announcers:
            announce(tx, run)


def steerable(reader: Reader, run_id: str, by: Person) -> Run:
    run = queries.get(reader, run_id)
    if not by.may_steer(run):
        raise Forbidden(say("access.not_yours"))
    return run


def _request_of(run: NewRun) -> object:
    return run.snapshot.get("asked_as", run.snapshot)


def _why_interrupted(doubtful: Sequence[DoubtfulCall]) -> Shortfall:
    if not doubtful:
        return Shortfall("auto_resume_off", say("request.auto_resume_off"))
    named = Counter(f"{call.what} (${call.usd:.4f})" if call.usd else call.what for call in doubtful)
    calls = "; ".join(f"{call} ×{times}" if times > 1 else call for call, times in named.items())
    return Shortfall("uncertain_call", say("request.uncertain_calls", calls=calls))
