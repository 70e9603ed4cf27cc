"""The keys of providers and models. One that has been entered is never shown again."""

from aiohttp import web

from gateway.overrides import changes, showing
from gateway.panel.admin.settings import change
from gateway.panel.page import get, post
from gateway.panel.visit import Visit

PATH = "/panel/settings/secrets"


async def _list(visit: Visit) -> web.Response:
    current, database = visit.app.current, visit.app.database
    await current.keep_up()
    return await visit.render(
        "admin/secrets.html",
        secrets=await database.read(showing.secrets_of, current),
        key=current.safe.key,
        wrong_key=await database.read(current.safe.trouble),
    )


async def _set(visit: Visit) -> web.Response:
    name, value = visit.text("name"), visit.text("value")
    return await change(visit, changes.set_secret, visit.app.current, name, value, visit.person)


async def _remove(visit: Visit) -> web.Response:
    return await change(visit, changes.remove_secret, visit.app.current, visit.text("name"), visit.person)


async def _adopt_key(visit: Visit) -> web.Response:
    return await change(visit, changes.adopt_key, visit.app.current, visit.person)


PAGES = [
    get(PATH, _list, "admin"),
    post(PATH, _set, "admin"),
    post(PATH + "/remove", _remove, "admin"),
    post(PATH + "/adopt-key", _adopt_key, "admin"),
]
