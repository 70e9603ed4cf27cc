"""What people decide about a run that waits for them: at a gate, or after an interruption."""

from dataclasses import dataclass

from config.errors import Conflict, Forbidden, Invalid
from config.phrases import say
from config.settings import Settings
from gateway.access.people import People, Person
from gateway.inquiry.rechecking import require_same_scope
from gateway.runs.service import Announcer, Runs, steerable
from gateway.runs.snapshot import Snapshot, policy_of
from storage import audit
from storage.runs import gates, journal, life, queries
from storage.runs.gates import Verdict
from storage.runs.model import Run, Shortfall, Status
from storage.transactions import Transaction

LONGEST_NOTE = 2000


@dataclass(frozen=True)
class Decisions:
    """A run that is approved or resumed goes back into the queue, however full that is."""

    settings: Settings
    runs: Runs
    remind: Announcer

    def decide(
        self,
        tx: Transaction,
        run_id: str,
        by: Person,
        verdict: Verdict,
        note: str | None = None,
        gate: str | None = None,
    ) -> Run:
        """`gate` names the showing that the person saw, so that an old button approves no newer text."""
        run = steerable(tx, run_id, by)
        waiting = gates.undecided(tx, run.id) if run.status is Status.WAITING else None
        if waiting is None:
            raise Conflict(say("gate.not_waiting", run=run.id, status=say(f"status.{run.status}")))
        if gate not in (None, waiting.key):
            raise Conflict(say("gate.outdated"))
        note = (note or "").strip() or None
        if (verdict == "revise" and not note) or len(note or "") > LONGEST_NOTE:
            raise Invalid(say("gate.needs_a_note", longest=LONGEST_NOTE))
        needs_another = (
            waiting.kind == "review" and verdict == "approve" and self.settings.runs.second_reviewer
        )
        if needs_another and str(run.asker) in by.accounts:
            raise Forbidden(say("gate.needs_a_second_person"))
        if verdict != "reject":
            require_same_scope(tx, run, People(self.settings.access))
        gates.decide(tx, waiting, verdict, note, by.name)
        audit.record(
            tx, by.account, say(f"audit.gate_{verdict}", run=run.id, gate=say(f"gate.the_{waiting.kind}"))
        )
        if verdict == "reject":
            return self.runs.stop(tx, run, by.name, Shortfall("rejected", say("gate.rejected")))
        return life.requeue(tx, run)

    def resume(self, tx: Transaction, run_id: str, by: Person) -> Run:
        run = steerable(tx, run_id, by)
        if run.status is not Status.INTERRUPTED:
            raise Conflict(say("gate.not_interrupted", run=run.id, status=say(f"status.{run.status}")))
        if Snapshot.of(run).policy not in ("", policy_of(self.settings)):
            raise Conflict(say("gate.policy_changed", run=run.id), code="policy_changed")
        require_same_scope(tx, run, People(self.settings.access))
        stopped = [child for child in queries.children(tx, run.id) if child.status is Status.INTERRUPTED]
        for each in stopped or [run]:
            journal.finished_steps(tx, each.id)  # raises if a step does not match its hash
            life.requeue(tx, each)
        audit.record(tx, by.account, say("audit.resumed", run=run.id))
        return life.await_children(tx, run) if stopped else queries.get(tx, run.id)

    def remind_and_expire(self, tx: Transaction) -> None:
        for gate in gates.overdue(tx):
            run = queries.get(tx, gate.run_id)
            if tx.now - gate.opened_at >= gates.LIFETIME:
                why = Shortfall("gate_expired", say("gate.expired", days=gates.LIFETIME.days))
                self.runs.stop(tx, run, "Footnotes", why)
            else:
                gates.mark_reminded(tx, gate)
                self.remind(tx, run)
