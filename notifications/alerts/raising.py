"""Raising an event, inside the transaction of whatever caused it."""

from collections.abc import Callable, Collection, Sequence

from sqlalchemy import func, select

from adapters.message import Message
from config.addresses import Account, Address
from config.phrases import Phrase, say
from config.settings import Settings
from notifications.alerts import ledger, mishaps, wording
from notifications.alerts.sending import MakeButton, Sender
from notifications.model import Notice
from notifications.outbox.records import Delivery
from notifications.routes.book import RouteBook
from notifications.routes.router import Router, joined
from storage.runs import gates, life, queries
from storage.runs.model import Run, Status
from storage.runs.tables import events
from storage.safe import Safe
from storage.transactions import Reader, Transaction

PAUSED = (Status.WAITING, Status.INTERRUPTED)


def raises_alerts(run: Run) -> bool:
    return run.parent_id is None and not run.snapshot.get("quiet")


def pause_episode(reader: Reader, run: Run) -> str:
    """Each time that a run comes to wait for a person is an episode of its own."""
    latest = select(func.max(events.c.number)).where(events.c.run_id == run.id, events.c.type == run.status)
    return f"paused:{run.id}:{reader.value(latest)}"


class Alerts:
    """`accounts_of` gives all of a person's accounts. Without `button`, alerts carry none.

    `summary_of` gives the summary of a run that the product words itself, and so can word in any language.
    """

    def __init__(
        self,
        settings: Settings,
        language_of: Callable[[Reader, Address], str],
        admins_of: Callable[[Reader], Sequence[Account]],
        *,
        accounts_of: Callable[[Reader, Account], Collection[str]] = lambda _, account: [str(account)],
        summary_of: Callable[[Reader, Run], Phrase | None] = lambda _reader, _run: None,
        button: MakeButton | None = None,
        safe: Safe | None = None,
    ) -> None:
        self.router = Router(RouteBook(settings.routes, safe), settings.chat.timezone, admins_of, accounts_of)
        self.sender = Sender(self.router, language_of, button)
        self._summary_of = summary_of

    def run_changed(self, tx: Transaction, run: Run) -> None:
        """Raise that the run has ended or waits for a person, unless that has been done."""
        run = queries.get(tx, run.id)
        if run.alert_due:
            life.mark_alerted(tx, run.id)
        if not (raises_alerts(run) and (run.alert_due or run.status in PAUSED)):
            return
        episode = pause_episode(tx, run) if run.status in PAUSED else None
        if over := ledger.open_episodes(tx, "stalled", "paused", run_id=run.id) - {episode}:
            ledger.close(tx, *over)
        gate = gates.undecided(tx, run.id) if run.status is Status.WAITING else None
        summary = (self._summary_of(tx, run) or wording.short_answer(run.summary)) if run.summary else None
        notice = wording.waiting(run, gate.kind) if gate else wording.outcome(run, summary, tx.now)
        self.raise_event(tx, notice, run=run, episode=episode)

    def watch_changed(self, tx: Transaction, run: Run, watch_id: str, *details: Phrase) -> None:
        """`run` is the check that found the change. It decides who may be told the details."""
        notice = Notice(
            "watch.changed", say("alert.watch_changed", watch=watch_id), details, ("get_report",), run.id
        )
        self.raise_event(tx, notice, run=run)

    def raise_event(
        self, tx: Transaction, notice: Notice, *, run: Run | None = None, episode: str | None = None
    ) -> None:
        """With an `episode`, it is not raised again until `end_episodes` has named the same one."""
        if alert := ledger.enter(tx, notice, run, episode):
            self.sender.send(tx, alert, self.router.takers(tx, notice.event, run))

    def end_episodes(
        self,
        tx: Transaction,
        episodes: Collection[str],
        recovery: Notice | None = None,
        *,
        run: Run | None = None,
    ) -> None:
        """If any was open, raise `recovery`. Admins who were warned directly hear of it too."""
        warnings = ledger.close(tx, *episodes)
        if warnings and recovery and (alert := ledger.enter(tx, recovery, run, None)):
            router = self.router
            went_to_admins = any(not router.routes_for(tx, event, run) for event in warnings)
            people = router.admins(tx) if went_to_admins else []
            self.sender.send(tx, alert, joined(tx, router.takers(tx, recovery.event, run), people))

    # What the outbox asks of its overseer

    def language_of(self, reader: Reader, address: Address) -> str:
        return self.sender.language_of(reader, address)

    def digest(self, tx: Transaction, delivery: Delivery) -> Message:
        return self.sender.digest(tx, delivery)

    def delivery_settled(self, tx: Transaction, delivery: Delivery) -> None:
        mishaps.delivery_settled(tx, self.sender, delivery)
