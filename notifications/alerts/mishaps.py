"""Alerts about the sending of messages: a delivery that a person must settle, and a route that fails.

Nothing that befalls one of these alerts raises another at once, so they cannot feed each other.
"""

from dataclasses import replace

from sqlalchemy import ColumnElement, select

from config.phrases import Phrase, say
from config.settings.alerts import ASKER, REPLY, Route
from notifications.alerts import ledger, wording
from notifications.alerts.sending import Sender
from notifications.alerts.wording import FAILING, UNSETTLED
from notifications.model import State
from notifications.outbox.records import Delivery, with_those_carried
from notifications.routes.router import direct_routes, is_same_place, joined
from notifications.tables import deliveries
from storage.runs import queries
from storage.transactions import Reader, Transaction

FAILURES_IN_A_ROW = 3
_MISHAPS = (UNSETTLED, FAILING)


def failing_episode(route: str) -> str:
    return f"route:{route}"


def is_failing(reader: Reader, route: str) -> bool:
    return route in failing_routes(reader)


def failing_routes(reader: Reader) -> set[str]:
    return {each.removeprefix(failing_episode("")) for each in ledger.open_episodes(reader, "route")}


def unsettled_episode(delivery: Delivery) -> str:
    """A route that refuses is reported once until it works again, and a lost reply once for each run."""
    if delivery.state is State.UNCERTAIN:
        return f"uncertain:{delivery.id}"
    about = delivery.run_id if delivery.route == REPLY else delivery.route
    return f"refused:{delivery.destination_id}:{about}"


def delivery_settled(tx: Transaction, sender: Sender, delivery: Delivery) -> None:
    if delivery.state is State.DELIVERED:
        ledger.close(tx, unsettled_episode(delivery), failing_episode(delivery.route))
        return
    route = sender.router.book.find(tx, delivery.route)
    if route and delivery.state is State.REFUSED:
        hand_over(tx, sender, route, with_those_carried(delivery.id))
    if delivery.event not in _MISHAPS:
        _raise_unsettled(tx, sender, delivery)
        if route and _keeps_failing(tx, delivery):
            raise_failing(tx, sender, route, delivery.detail)


def raise_failing(tx: Transaction, sender: Sender, route: Route, why: Phrase | None) -> None:
    """It is told on the routes that work, or else to the admins."""
    if alert := ledger.enter(tx, wording.failing(route, why), None, failing_episode(route.name)):
        others = [
            other
            for other in sender.router.routes_for(tx, FAILING, None)
            if not is_failing(tx, other.name) and not is_same_place(tx, other.to, route.to)
        ]
        sender.send(tx, alert, others or sender.router.admins(tx))


def hand_over(tx: Transaction, sender: Sender, route: Route, which: ColumnElement[bool]) -> None:
    """Give the alerts of such deliveries to the route's fallback, unless it has them."""
    if fallback := sender.router.book.find(tx, route.fallback):
        for alert in ledger.behind(tx, which, ledger.not_yet_on(fallback.name)):
            details = (*alert.notice.details, say("alert.fell_back", route=route.name))
            sender.send(tx, replace(alert, notice=replace(alert.notice, details=details)), [fallback])


def _raise_unsettled(tx: Transaction, sender: Sender, delivery: Delivery) -> None:
    run = queries.find(tx, delivery.run_id) if delivery.run_id else None
    alert = ledger.enter(tx, wording.unsettled(delivery), run, unsettled_episode(delivery))
    if alert is None:
        return
    is_refused, people = delivery.state is State.REFUSED, sender.router.admins(tx)
    if run and not (is_refused and delivery.fallback):  # a fallback's preface tells the asker
        people += direct_routes(ASKER, [run.asker])
    routes = joined(tx, sender.router.routes_for(tx, UNSETTLED, run), people)
    sender.send(
        tx, alert, [each for each in routes if not (is_refused and is_same_place(tx, each.to, delivery.to))]
    )


def _keeps_failing(reader: Reader, delivery: Delivery) -> bool:
    column = deliveries.c
    latest = select(column.state).where(
        column.destination_id == delivery.destination_id,
        column.route == delivery.route,
        column.state.not_in((State.REQUESTED, State.SILENCED)),
        column.event.not_in(_MISHAPS),
        column.carried_by.is_(None),
    )
    states = reader.values(latest.order_by(column.serial.desc()).limit(FAILURES_IN_A_ROW))
    return len(states) == FAILURES_IN_A_ROW and State.DELIVERED not in states
