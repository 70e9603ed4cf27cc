"""What `footnotes status` shows. It reads stored state, and calls nobody."""

from aiohttp import web

from config.phrases import say
from gateway.operating.status import StatusView
from gateway.panel.page import Nav, get
from gateway.panel.visit import Visit


async def _show(visit: Visit) -> web.Response:
    view = await StatusView.of(visit.app)
    return await visit.render("admin/status.html", stored=view.stored, sections=view.sections())


PAGES = [get("/panel/status", _show, "admin", Nav(say("admin.status"), "pulse", "manage"))]
