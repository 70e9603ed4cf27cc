"""Making, stopping and running watches. Each change is part of its caller's transaction."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from sqlalchemy import select

from config.addresses import Address
from config.errors import Conflict, FootnotesError, Forbidden, Invalid
from config.phrases import say
from gateway.access.people import People, Person, Role
from gateway.access.visibility import Readers
from gateway.chat.channels import Channels
from gateway.chat.conversations import Conversations
from gateway.chat.root_message import Standing
from gateway.chat.tables import conversations
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.resolver import Asking, Resolver
from gateway.overrides.current import Current
from gateway.runs.service import Runs
from gateway.runs.snapshot import Snapshot
from gateway.watches import retention, store
from gateway.watches.model import LEAST_REST, MOST_PER_PERSON, Watch
from gateway.watches.outcomes import Outcomes, chat_of
from gateway.watches.site import site_check
from gateway.watches.tables import watches
from storage import audit, destinations
from storage.runs import queries
from storage.runs.model import ACTIVE, ENDED, SCHEDULED, NewRun, Run
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction


@dataclass(frozen=True)
class Watches:
    current: Current
    people: People
    channels: Channels
    runs: Runs
    resolver: Resolver
    conversations: Conversations
    outcomes: Outcomes

    def add(self, tx: Transaction, watch: Watch, by: Person) -> None:
        _check_pace(watch)
        if sum(str(each.creator.account) in by.accounts for each in store.matching(tx)) >= MOST_PER_PERSON:
            raise Conflict(say("watch.too_many", most=MOST_PER_PERSON), code="too_many_watches")
        store.add(tx, watch)
        audit.record(tx, by.account, say("watch.audit_made", watch=watch.id, chat=str(chat_of(tx, watch))))

    def twin_of(self, reader: Reader, new: Watch) -> Watch | None:
        """A watch of the same thing in the same chat."""
        same = (
            watches.c[name] == getattr(new, name) for name in ("kind", "subject", "destination_id", "topic")
        )
        return next(iter(store.matching(reader, *same)), None)

    def resume(self, tx: Transaction, watch: Watch, by: Person) -> Watch:
        """Go on by the schedule of `watch`. If it was paused, it is checked as soon as it may be."""
        _check_owner(watch, by)
        _check_pace(watch)
        if not watch.schedule:
            raise Conflict(say("watch.has_no_schedule", watch=watch.id))
        last = watch.checked_at or watch.created_at
        due_at = max(tx.now, watch.turn_after(last) if watch.due_at else last + LEAST_REST[watch.kind])
        audit.record(tx, by.account, say("watch.audit_resumed", watch=watch.id))
        return store.change(tx, watch, schedule=watch.schedule, due_at=due_at, failures=0)

    def stop(self, tx: Transaction, watch: Watch, by: Person) -> None:
        _check_owner(watch, by)
        self._stop(tx, watch, by.name)
        audit.record(tx, by.account, say("watch.audit_stopped", watch=watch.id))

    def stop_revoked(self, tx: Transaction, by: Person) -> None:
        """Stop the watches of everyone who is revoked, by name or as one of a crowd."""
        for watch in store.matching(tx):
            if self._creator(tx, watch).role is Role.REVOKED:
                self.stop(tx, watch, by)

    def run_started(self, tx: Transaction, run: Run) -> None:
        """For `Runs.on_start`."""
        for watch in store.matching(tx, watches.c.kind == "crawls") if run.kind == "crawl" else ():
            # The chat that asked gets its root from the command, in the right thread.
            if watch.destination_id != run.destination_id and self._creator(tx, watch).is_allowed:
                self.follow(tx, watch, run)

    def follow(self, tx: Transaction, watch: Watch, run: Run) -> bool:
        standing = Standing(tx.now, self.runs.places(tx).get(run.id))
        return self.conversations.follow(tx, run, chat_of(tx, watch), standing)

    def has_work(self, reader: Reader) -> bool:
        is_due = reader.first(select(watches.c.id).where(watches.c.due_at <= reader.now).limit(1))
        return bool(is_due or retention.expired(reader))

    def open_chats_due(self, reader: Reader) -> list[Address]:
        """Those about to be checked for, which were public when their watch was made."""
        due = store.matching(reader, watches.c.due_at <= reader.now, ~watches.c.private)
        return list({chat_of(reader, watch) for watch in due}) if self._free_slots(reader) > 0 else []

    def begin(self, tx: Transaction, watch: Watch, by: Person) -> None:
        """Add a site's watch, and make its first pass at once if there is room."""
        self.add(tx, replace(watch, due_at=tx.now), by)
        if self._free_slots(tx) > 0:
            self._check(tx, store.change(tx, watch, due_at=watch.turn_after(tx.now)))

    def tick(self, tx: Transaction, is_public: Mapping[Address, bool]) -> None:
        """Start the checks that are due, longest overdue first. Missed turns are made up by one check.

        A watch that is not private waits for the next tick unless `is_public` has an answer for its chat.
        """
        retention.delete_expired(tx)
        slots = self._free_slots(tx)
        for watch in sorted(store.matching(tx, watches.c.due_at <= tx.now), key=lambda w: w.due_at or tx.now):
            if watch.run_id:
                store.change(tx, watch, due_at=watch.turn_after(tx.now))
            elif slots > 0 and (watch.private or chat_of(tx, watch) in is_public):
                slots -= 1
                due = store.change(tx, watch, due_at=watch.turn_after(tx.now))
                self._check(tx, replace(due, private=watch.private or not is_public[chat_of(tx, watch)]))

    def _free_slots(self, reader: Reader) -> int:
        """Checks take half the slots at most, so that people do not queue behind them after downtime."""
        at_work = (runs.c.origin == SCHEDULED, runs.c.status.in_(ACTIVE))
        return max(1, self.runs.slots(reader) // 2) - queries.count(reader, *at_work)

    def _check(self, tx: Transaction, watch: Watch) -> None:
        creator = self._creator(tx, watch)
        if not creator.is_allowed:
            return self.outcomes.pause(tx, watch, say("watch.no_access"))
        try:
            with tx.all_or_nothing():
                check = self.runs.create(tx, self._new_check(tx, watch, creator))
        except FootnotesError as refusal:
            return self.outcomes.failed(tx, watch, refusal.phrase)
        store.change(tx, watch, run_id=check.id)
        return retention.hold(tx, watch.id, check.id)

    def _new_check(self, reader: Reader, watch: Watch, creator: Person) -> NewRun:
        snapshot = self._snapshot(reader, watch, creator)
        return replace(
            snapshot.asked_by(creator),
            origin=SCHEDULED,
            destination_id=watch.destination_id,
            topic=watch.topic,
            private=watch.private or snapshot.private,
            project=self.channels.get(reader, watch.destination_id).project,
        )

    def _snapshot(self, reader: Reader, watch: Watch, creator: Person) -> Snapshot:
        if watch.kind == "site":
            return site_check(watch.request, self.current.settings, watch.id, watch.baseline_id)
        alone = creator if chat_of(reader, watch) == creator.account.direct else None
        channel = self.channels.get(reader, watch.destination_id)
        asking = Asking(creator, channel, Readers(channel.id, watch.topic, alone))
        inquiry = self.resolver.resolve(reader, ResearchRequest.read(watch.request), asking)
        return inquiry.changed(plan_gate=False).model_copy(update={"quiet": True})

    def _creator(self, reader: Reader, watch: Watch) -> Person:
        return self.people.identify(
            reader, watch.creator, destinations.names_of(reader, watch.destination_id)
        )

    def _stop(self, tx: Transaction, watch: Watch, by: str) -> None:
        self.outcomes.drop(tx, watch)
        if not (watch.run_id and (run := queries.get(tx, watch.run_id)).status not in ENDED):
            return
        if watch.schedule:
            self.runs.stop(tx, run, by)
        else:
            here = (conversations.c.run_id == run.id, conversations.c.destination_id == watch.destination_id)
            tx.execute(conversations.delete().where(*here))


def _check_owner(watch: Watch, by: Person) -> None:
    if not watch.answers_to(by):
        raise Forbidden(say("watch.not_yours", watch=watch.id))


def _check_pace(watch: Watch) -> None:
    if watch.schedule and watch.turn_after(watch.created_at) - watch.created_at < LEAST_REST[watch.kind]:
        raise Invalid(say(f"watch.too_often_{watch.kind}"))
