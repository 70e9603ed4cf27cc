"""The ledger of alerts, behind the bell."""

from aiohttp import web

from config.phrases import say
from config.settings.alerts import EVENTS
from gateway.panel.admin.reading import Paged
from gateway.panel.attention import IS_AN_ACTIVE_WARNING
from gateway.panel.page import Nav, get
from gateway.panel.visit import Visit
from notifications.alerts import ledger

PATH = "/panel/alerts"
ON_A_PAGE = 25


class Wanted(Paged):
    active: bool = False


async def _list(visit: Visit) -> web.Response:
    wanted = visit.query(Wanted)
    only = [IS_AN_ACTIVE_WARNING] if wanted.active else []
    found, following = await visit.app.database.read(
        ledger.page, *only, before=wanted.cursor, limit=ON_A_PAGE
    )
    return await visit.render(
        "admin/alerts.html", alerts=found, following=following, active=wanted.active, severities=EVENTS
    )


PAGES = [get(PATH, _list, "admin", Nav(say("admin.alerts"), "bell", "delivery"))]
