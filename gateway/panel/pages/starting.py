"""The first page: start a run."""

from aiohttp import web

from config.phrases import say
from gateway.panel.page import HOME, Nav, get
from gateway.panel.visit import Visit


async def ask(visit: Visit) -> web.Response:
    return await visit.render("layout.html")


PAGES = [get(HOME, ask, "member", Nav(say("panel.nav_ask"), "pen"))]
