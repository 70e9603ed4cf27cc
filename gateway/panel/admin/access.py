"""Who may use the bot, who is asking to, and the audit trail."""

from aiohttp import web

from config.addresses import access_entry
from config.errors import Invalid
from config.phrases import say
from config.spelling import not_a_choice
from gateway.access import granting, requests
from gateway.access.people import Role
from gateway.panel.admin.reading import Paged
from gateway.panel.page import Nav, get, post
from gateway.panel.visit import Visit
from storage import audit

PATH = "/panel/access"


async def _people(visit: Visit) -> web.Response:
    database = visit.app.database
    entries = await database.read(visit.app.services.people.entries)
    return await visit.render(
        "admin/access.html", entries=entries, waiting=await database.read(requests.pending)
    )


async def _set_role(visit: Visit) -> web.Response:
    entry, role = access_entry(visit.text("entry")), visit.text("role")
    if role not in list(Role):
        raise Invalid(not_a_choice(role, Role))
    done = await visit.app.database.write(
        granting.set_role, visit.app.services, entry, Role(role), visit.person
    )
    return await visit.redirect(PATH, done)


async def _approve(visit: Visit) -> web.Response:
    done = await visit.app.database.write(
        granting.approve, visit.app.services, visit.params["id"], visit.person
    )
    return await visit.redirect(PATH, done)


async def _deny(visit: Visit) -> web.Response:
    done = await visit.app.database.write(granting.deny, visit.app.services, visit.params["id"], visit.person)
    return await visit.redirect(PATH, done)


async def _audit_trail(visit: Visit) -> web.Response:
    entries, following = await visit.app.database.read(audit.page, before=visit.query(Paged).cursor)
    return await visit.render("admin/audit.html", entries=entries, following=following)


PAGES = [
    get(PATH, _people, "admin", Nav(say("admin.access"), "people", "manage")),
    post(PATH, _set_role, "admin"),
    post(PATH + "/entry", _set_role, "admin"),  # a row's buttons, whose refusal must not fill in the form
    post(PATH + "/requests/{id}/approve", _approve, "admin"),
    post(PATH + "/requests/{id}/deny", _deny, "admin"),
    get(PATH + "/audit", _audit_trail, "admin"),
]
