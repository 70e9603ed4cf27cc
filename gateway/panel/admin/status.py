"""What `footnotes status` shows. It reads stored state, and calls nobody."""

from aiohttp import web

from config.phrases import say
from gateway.operating.overview import overview
from gateway.operating.status import StatusView
from gateway.panel.page import Nav, get
from gateway.panel.visit import Visit


async def _show(visit: Visit) -> web.Response:
    app = visit.app
    stored = await app.database.read(overview, app.services.settings)
    leader, processes = (
        await app.database.read(app.member.leader),
        await app.database.read(app.member.everyone),
    )
    view = StatusView(stored, leader, processes)
    return await visit.render("admin/status.html", stored=stored, sections=view.sections())


PAGES = [get("/panel/status", _show, "admin", Nav(say("admin.status"), "pulse", "manage"))]
