"""Settings that are stored over the file's, and the endpoints and prices of models."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec

from aiohttp import web

from config.errors import Invalid, NotFound
from config.phrases import Phrase, say, sentences
from gateway.overrides import changes, editable, showing, store
from gateway.panel.page import Nav, get, post
from gateway.panel.visit import Visit
from research.models import choose
from storage.transactions import Transaction

P = ParamSpec("P")

PATH = "/panel/settings"


async def change(
    visit: Visit, how: Callable[Concatenate[Transaction, P], None], /, *args: P.args, **kwargs: P.kwargs
) -> web.Response:
    """This process follows at once, and the form's page is shown again."""
    await visit.app.database.write(how, *args, **kwargs)
    await visit.app.current.keep_up()
    done = say("admin.saved")
    if waiting := showing.awaiting_restart(visit.app.current):
        done = sentences(done, say("admin.restart_for", keys=", ".join(waiting)))
    return await visit.redirect(visit.back, done)


async def _general(visit: Visit) -> web.Response:
    current = visit.app.current
    await current.keep_up()
    sections = {name: showing.settings_of(current, name) for name in editable.SECTIONS if name != "models"}
    return await visit.render("admin/settings.html", sections=sections, set_aside=current.stored.set_aside)


async def _models(visit: Visit) -> web.Response:
    current = visit.app.current
    await current.keep_up()
    settings = current.settings
    return await visit.render(
        "admin/models.html",
        roles=showing.settings_of(current, "models"),
        endpoints=settings.endpoints_in_use,
        prices=settings.prices,
        stored=current.stored.applied,
        keys_set=current.secrets.names_set(),
        refusal=_why_no_run_starts(visit),
    )


def _why_no_run_starts(visit: Visit) -> Phrase | None:
    try:
        choose(visit.app.current.settings)
    except Invalid as error:
        return error.phrase
    return None


async def _save(visit: Visit) -> web.Response:
    current, section = visit.app.current, visit.params["section"]
    if section not in editable.SECTIONS:
        raise NotFound(say("panel.no_such_page"))
    await current.keep_up()
    edited = {
        each.key: visit.text(each.key) or None
        for each in showing.settings_of(current, section)
        if each.key in visit.form and visit.text(each.key) != each.stored
    }
    return await change(visit, changes.set_settings, current, edited, visit.person)


async def _reset(visit: Visit) -> web.Response:
    key = visit.text("key")
    if key not in await visit.app.database.read(store.every, "setting"):
        raise NotFound(say("overrides.not_stored", name=key[:80]))
    return await change(visit, changes.set_settings, visit.app.current, {key: None}, visit.person)


async def _set_endpoint(visit: Visit) -> web.Response:
    fields = visit.fields()
    name, key = fields.pop("name", ""), fields.pop("key", "")
    return await change(visit, changes.set_endpoint, visit.app.current, name, fields, key, visit.person)


async def _remove_endpoint(visit: Visit) -> web.Response:
    return await change(visit, changes.remove_endpoint, visit.app.current, visit.text("name"), visit.person)


async def _set_price(visit: Visit) -> web.Response:
    fields = visit.fields()
    return await change(
        visit, changes.set_price, visit.app.current, fields.pop("model", ""), fields, visit.person
    )


PAGES = [
    get(PATH, _general, "admin", Nav(say("admin.settings"), "sliders", "manage")),
    get(PATH + "/models", _models, "admin"),
    post(PATH + "/sections/{section}", _save, "admin"),
    post(PATH + "/reset", _reset, "admin"),
    post(PATH + "/endpoints", _set_endpoint, "admin"),
    post(PATH + "/endpoints/remove", _remove_endpoint, "admin"),
    post(PATH + "/prices", _set_price, "admin"),
]
