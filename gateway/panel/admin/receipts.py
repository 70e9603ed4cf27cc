"""Receipts: as a table of alerts by route, as a list, and one by one. Those in doubt are settled here."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from pydantic import BaseModel
from sqlalchemy import func, select

from config.phrases import say
from config.settings.alerts import BUILT_IN, EVENTS
from gateway.panel.admin.reading import Paged
from gateway.panel.page import Nav, get, post
from gateway.panel.visit import Visit
from notifications import receipts
from notifications.alerts import ledger
from notifications.alerts.ledger import Alert
from notifications.model import State
from notifications.receipts import NEEDS_A_PERSON, Receipt
from notifications.routes.book import RouteBook
from notifications.tables import deliveries
from storage.transactions import Reader

PATH = "/panel/receipts"
ALERTS_ON_A_PAGE = 20
MOST_TO_SETTLE = 5
MOST_COLUMNS = 6  # up to here, a route has a column even if it took none of the page's alerts
_MOST_RECEIPTS = 10_000
# IS NULL would lead SQLite to that column's index, and through nearly every delivery.
_IS_ITS_OWN_MESSAGE = func.coalesce(deliveries.c.carried_by, "") == ""
_TO_SETTLE = NEEDS_A_PERSON & deliveries.c.prune_at.is_not(None) & _IS_ITS_OWN_MESSAGE


class Filter(BaseModel):
    state: str | None = None
    route: str | None = None
    run: str | None = None
    unsettled: bool = False
    cursor: str | None = None


@dataclass(frozen=True)
class Matrix:
    alerts: list[Alert]
    routes: list[str]
    cells: dict[tuple[str | None, str], list[Receipt]]
    """By alert and route, oldest first. There are several after a resend, and for several admins."""
    following: str | None

    @property
    def is_pending(self) -> bool:
        return any(each.state is State.REQUESTED for cell in self.cells.values() for each in cell)


def matrix(reader: Reader, book: RouteBook, before: int | None) -> Matrix:
    alerts, following = ledger.page(reader, before=before, limit=ALERTS_ON_A_PAGE)
    of_these = deliveries.c.alert_id.in_([each.id for each in alerts])
    cells = defaultdict(list)
    for receipt in reversed(receipts.page(reader, of_these, limit=_MOST_RECEIPTS)[0]):
        cells[receipt.alert, receipt.route].append(receipt)
    used, present = {route for _, route in cells}, [route.name for route in book.all(reader)]
    shown = used.union(present if len(present) <= MOST_COLUMNS else ())
    in_order = dict.fromkeys([*present, *sorted(used.difference(BUILT_IN)), *BUILT_IN])
    return Matrix(alerts, [name for name in in_order if name in shown], dict(cells), following)


async def _by_route(visit: Visit) -> web.Response:
    before, book = visit.query(Paged).cursor, visit.app.services.alerting.routes

    def look(reader: Reader) -> dict[str, Any]:
        return {
            "matrix": matrix(reader, book, before),
            "unsettled": receipts.page(reader, _TO_SETTLE, limit=MOST_TO_SETTLE)[0],
            "unsettled_count": reader.value(select(func.count()).where(_TO_SETTLE)),
        }

    return await visit.render("admin/receipts.html", **await visit.app.database.read(look), severities=EVENTS)


async def _all(visit: Visit) -> web.Response:
    wanted, database = visit.query(Filter), visit.app.database
    found, following = await database.read(
        receipts.page,
        *([_TO_SETTLE] if wanted.unsettled else []),
        run=wanted.run,
        route=wanted.route,
        state=wanted.state,
        before=wanted.cursor,
    )
    routes = [route.name for route in await database.read(visit.app.services.alerting.routes.all)]
    return await visit.render(
        "admin/receipt_list.html",
        receipts=found,
        following=following,
        wanted=wanted,
        routes=[(name, name) for name in (*routes, *BUILT_IN)],
        states=list(State),
    )


async def _show(visit: Visit) -> web.Response:
    receipt = await visit.app.database.read(receipts.get, visit.params["id"])
    alerts = await visit.app.database.read(ledger.carried_by, receipt.id)
    return await visit.render("admin/receipt.html", receipt=receipt, alerts=alerts)


async def _resend(visit: Visit) -> web.Response:
    copy = await visit.app.database.write(
        visit.app.services.alerting.resend, visit.params["id"], visit.person
    )
    return await visit.redirect(visit.back, say("routing.resent", delivery=copy))


async def _mark_delivered(visit: Visit) -> web.Response:
    delivery = visit.params["id"]
    await visit.app.database.write(visit.app.services.alerting.mark_delivered, delivery, visit.person)
    return await visit.redirect(visit.back, say("routing.marked", delivery=delivery))


async def _dismiss(visit: Visit) -> web.Response:
    delivery = visit.params["id"]
    await visit.app.database.write(visit.app.services.alerting.dismiss, delivery, visit.person)
    return await visit.redirect(visit.back, say("routing.dismissed", delivery=delivery))


PAGES = [
    get(PATH, _by_route, "admin", Nav(say("admin.receipts"), "receipt", "delivery")),
    get(PATH + "/all", _all, "admin"),
    get(PATH + "/{id}", _show, "admin"),
    post(PATH + "/{id}/resend", _resend, "admin"),
    post(PATH + "/{id}/mark-delivered", _mark_delivered, "admin"),
    post(PATH + "/{id}/dismiss", _dismiss, "admin"),
]
