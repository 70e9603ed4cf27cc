"""From an event to its letters, inside the transaction of whatever caused it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import select

from adapters.message import Message
from config.addresses import PLATFORMS, TERMINAL, Account, Address
from config.phrases import say
from config.settings import Settings
from config.settings.alerts import ADMINS, ASKER, REPLY, Route
from notifications.alerts import ledger, routing, wording
from notifications.alerts.ledger import Alert
from notifications.model import Letter, Notice, State
from notifications.outbox import posting
from notifications.outbox.records import Delivery
from notifications.outbox.threads import chat_of
from notifications.tables import deliveries
from storage import destinations
from storage.runs import life, queries
from storage.runs.model import ENDED, Run
from storage.transactions import Reader, Transaction

_OUTCOMES = {f"run.{status}" for status in ENDED}


def raises_alerts(run: Run) -> bool:
    return run.parent_id is None and not run.snapshot.get("quiet")


def stall_episode(run: Run) -> str:
    return f"stalled:{run.id}"


class Alerts:
    def __init__(
        self,
        settings: Settings,
        language_of: Callable[[Reader, Address], str],
        admins_of: Callable[[Reader], Sequence[Account]],
    ) -> None:
        self._routes = settings.routes
        self._zone = settings.chat.timezone
        self._language_of = language_of
        self._admins_of = admins_of

    def run_ended(self, tx: Transaction, run: Run) -> None:
        """Raise the run's outcome, unless that has been done."""
        run = queries.get(tx, run.id)
        if not run.alert_due:
            return
        life.mark_alerted(tx, run.id)
        if raises_alerts(run):
            ledger.close(tx, stall_episode(run))
            self.raise_event(tx, wording.outcome(run, tx.now), run=run)

    def raise_event(
        self, tx: Transaction, notice: Notice, *, run: Run | None = None, episode: str | None = None
    ) -> None:
        """With an `episode`, it is not raised again until `end_episode` has named the same one."""
        if alert := ledger.enter(tx, notice, run, episode):
            self._send(
                tx, alert, self._routes_for(notice.event, run) or self._unrouted(tx, notice.event, run)
            )

    def end_episode(
        self, tx: Transaction, episode: str, recovery: Notice | None = None, *, run: Run | None = None
    ) -> None:
        """If the episode was open, raise `recovery`. Admins who were warned directly hear of it too."""
        warning = ledger.close(tx, episode)
        if warning and recovery and (alert := ledger.enter(tx, recovery, run, None)):
            self._send(tx, alert, self._routes_for(recovery.event, run) + self._unrouted(tx, warning, run))

    def language_of(self, reader: Reader, address: Address) -> str:
        return self._language_of(reader, address)

    def digest(self, reader: Reader, delivery: Delivery) -> Message:
        route = self._route_named(delivery.route)
        notices = [_as_told(alert, route) for alert in ledger.carried_by(reader, delivery.id)]
        return wording.digest(notices, self.language_of(reader, delivery.to))

    def delivery_settled(self, tx: Transaction, delivery: Delivery) -> None:
        if delivery.state is State.DELIVERED:
            ledger.close(tx, _refusals_episode(delivery))
            return
        if delivery.state is State.REFUSED:
            self._take_the_fallback_route(tx, delivery)
        if delivery.event != wording.UNSETTLED:  # or each such alert could raise the next
            self._raise_unsettled(tx, delivery)

    def _raise_unsettled(self, tx: Transaction, delivery: Delivery) -> None:
        run = queries.find(tx, delivery.run_id) if delivery.run_id else None
        is_refused = delivery.state is State.REFUSED
        alert = ledger.enter(
            tx, wording.unsettled(delivery), run, _refusals_episode(delivery) if is_refused else None
        )
        if alert is None:
            return
        routes = self._routes_for(wording.UNSETTLED, run)
        people = _direct_routes(ADMINS, self._admins_of(tx))
        if run and not (is_refused and delivery.fallback):  # a fallback's preface tells the asker
            people += _direct_routes(ASKER, [run.asker])
        for person in people:
            if not any(_is_same_place(tx, person.to, route.to) for route in routes):
                routes.append(person)
        reachable = (
            route for route in routes if not (is_refused and _is_same_place(tx, route.to, delivery.to))
        )
        self._send(tx, alert, list(reachable))

    def _take_the_fallback_route(self, tx: Transaction, delivery: Delivery) -> None:
        route = self._route_named(delivery.route)
        fallback = self._route_named(route.fallback) if route else None
        if fallback is None:
            return
        for alert in ledger.carried_by(tx, delivery.id):
            if not ledger.has_taken(tx, alert, fallback.name):
                details = (*alert.notice.details, say("alert.fell_back", route=delivery.route))
                self._send(tx, replace(alert, notice=replace(alert.notice, details=details)), [fallback])

    def _send(self, tx: Transaction, alert: Alert, routes: Sequence[Route]) -> None:
        event, run = alert.notice.event, alert.run
        for route in routes:
            message = wording.message(_as_told(alert, route), self.language_of(tx, route.to))
            letter = Letter(route.to, message, event, route.name, run.id if run else None, alert_id=alert.id)
            if run and event in _OUTCOMES and _got_the_reply(tx, route, run):
                posting.silence(tx, letter, say("receipt.second_copy"))
            else:
                posting.post(tx, replace(letter, held_until=self._held_until(tx, route)))

    def _held_until(self, reader: Reader, route: Route) -> datetime | None:
        own = routing.held_until(route, reader.now, self._zone)
        if own is None:
            return None
        waiting = select(deliveries.c.held_until).where(
            deliveries.c.held_until > reader.now,
            deliveries.c.held_until <= own,
            deliveries.c.route == route.name,
        )
        shared: datetime | None = reader.value(waiting.limit(1))
        return shared.astimezone(own.tzinfo) if shared else own

    def _routes_for(self, event: str, run: Run | None) -> list[Route]:
        return routing.routes_for(self._routes, event, run)

    def _unrouted(self, reader: Reader, event: str, run: Run | None) -> list[Route]:
        """The admins, for a warning that no route takes."""
        if self._routes_for(event, run) or not routing.is_at_least("warning", event):
            return []
        return _direct_routes(ADMINS, self._admins_of(reader))

    def _route_named(self, name: str | None) -> Route | None:
        return next((route for route in self._routes if route.name == name), None)


def _direct_routes(name: str, people: Sequence[Account]) -> list[Route]:
    """Admins and the asker may see a private run. Accounts of the API and the CLI have no chat."""
    in_chat = (person for person in people if person.platform in (*PLATFORMS, TERMINAL))
    places = dict.fromkeys(person.direct for person in in_chat)
    return [Route.model_construct(name=name, to=place, include_private=True) for place in places]


def _as_told(alert: Alert, route: Route | None) -> Notice:
    """A route that has left the file while its alerts were held is told the least."""
    in_full = route is not None and routing.is_told_in_full(route, alert.run)
    return alert.notice if in_full else replace(alert.notice, details=())


def _refusals_episode(delivery: Delivery) -> str:
    """A dead route is reported once until it works again, and a lost reply once for each run."""
    about = delivery.run_id if delivery.route == REPLY else delivery.route
    return f"refused:{delivery.destination_id}:{about}"


def _got_the_reply(reader: Reader, route: Route, run: Run) -> bool:
    if run.destination_id is None:
        return False
    # A direct chat's id need not tell whose it is, so an admin who asked in private is taken to be there.
    if route.name == ADMINS and run.private and route.to == run.asker.direct:
        return True
    return _is_same_place(reader, route.to, destinations.address_of(reader, run.destination_id, run.topic))


def _is_same_place(reader: Reader, one: Address, other: Address) -> bool:
    if (one.platform, one.topic) != (other.platform, other.topic):
        return False
    if chat_of(one) == chat_of(other):
        return True
    known = destinations.find(reader, one)
    return known is not None and known == destinations.find(reader, other)
