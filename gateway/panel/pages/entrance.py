"""Signing in and out."""

from functools import partial

from aiohttp import web

from gateway.panel import sessions
from gateway.panel.page import Page, get, post
from gateway.panel.throttle import Throttle
from gateway.panel.visit import Visit, own_path

SIGN_IN = "/panel/sign-in"


def pages() -> list[Page]:
    return [
        get(SIGN_IN, ask_for_token, "anyone"),
        get("/panel/enter/{link}", offer_link, "anyone"),
        post(SIGN_IN, partial(sign_in, Throttle()), "anyone"),
        post("/panel/sign-out", sign_out, "member"),
    ]


async def ask_for_token(visit: Visit) -> web.Response:
    wanted = own_path(visit.url.query.get("next", ""))
    if visit.session:
        return await visit.redirect(wanted)
    return await visit.render("sign_in.html", next=wanted, link=None)


async def offer_link(visit: Visit) -> web.Response:
    """It takes a press of the button, so that a chat's preview of the link does not use it up."""
    link = visit.params["link"]
    person = await visit.app.database.read(sessions.invited, visit.tokens, link)
    return await visit.render("sign_in.html", next="", link=link, invited=person.name)


async def sign_in(throttle: Throttle, visit: Visit) -> web.Response:
    database, tokens, client = visit.app.database, visit.tokens, visit.request.remote or ""
    if link := visit.text("link"):
        secret = await database.write(sessions.begin_with_link, tokens, link)
    else:
        throttle.admit(client, visit.app.clock.now())
        bearer = await database.read(tokens.bearer_of, visit.text("token"))
        throttle.succeeded(client)
        secret = await database.write(sessions.begin_with_token, bearer.token_id)
    await database.write(sessions.end, visit.secret)
    visit.secret = secret
    return await visit.redirect(own_path(visit.text("next")))


async def sign_out(visit: Visit) -> web.Response:
    await visit.app.database.write(sessions.end, visit.secret)
    visit.secret = sessions.new_secret()
    return await visit.redirect(SIGN_IN)
