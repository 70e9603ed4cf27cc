"""The language and the theme, which belong to the browser and not to the person."""

from datetime import timedelta

from aiohttp import web

from config.phrases import LANGUAGES
from gateway.panel.page import post
from gateway.panel.visit import LANGUAGE_COOKIE, THEME_COOKIE, THEMES, Visit

KEPT = timedelta(days=365)


async def choose(visit: Visit) -> web.Response:
    response = await visit.redirect(visit.back)
    for name, cookie, choices in (("language", LANGUAGE_COOKIE, LANGUAGES), ("theme", THEME_COOKIE, THEMES)):
        if visit.text(name) in choices:
            visit.set_cookie(response, cookie, visit.text(name), KEPT)
    return response


PAGES = [post("/panel/preferences", choose, "anyone")]
