"""Tokens for the API and the MCP server. A member sees and revokes their own, and an admin issues them."""

from aiohttp import web

from config.phrases import say
from gateway.access.tokens import holder_named
from gateway.panel.admin.reading import whole_number
from gateway.panel.page import Nav, get, post
from gateway.panel.visit import Visit

PATH = "/panel/tokens"


async def _list(visit: Visit, secret: str | None = None) -> web.Response:
    found = await visit.app.database.read(visit.tokens.visible_to, visit.person)
    return await visit.render("admin/tokens.html", tokens=found, secret=secret)


async def _issue(visit: Visit) -> web.Response:
    """The secret is in this answer alone. A redirect would have to store it."""
    _, secret = await visit.app.database.write(
        visit.tokens.issue,
        holder_named(visit.text("holder")),
        visit.person,
        label=visit.text("label"),
        days=whole_number(visit, "days"),
        admin=bool(visit.text("admin")),
    )
    return await _list(visit, secret)


async def _revoke(visit: Visit) -> web.Response:
    token = await visit.app.database.write(visit.tokens.revoke, visit.params["id"], visit.person)
    return await visit.redirect(PATH, say("admin.token_revoked", token=token.id))


PAGES = [
    get(PATH, _list, "member", Nav(say("admin.tokens"), "key", "manage")),
    post(PATH, _issue, "admin"),
    post(PATH + "/{id}/revoke", _revoke, "member"),
]
