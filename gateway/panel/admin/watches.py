"""The watches that a person may stop: their own, and for an admin all of them."""

from aiohttp import web

from config.addresses import Address
from config.phrases import say
from gateway.panel.page import Nav, get, post
from gateway.panel.visit import Visit
from gateway.watches import making
from gateway.watches.making import SiteWatchRequest, TopicWatchRequest
from gateway.watches.model import Watch
from gateway.watches.outcomes import chat_of
from storage.transactions import Reader, Transaction

PATH = "/panel/watches"


async def _list(visit: Visit) -> web.Response:
    def look(reader: Reader) -> list[tuple[Watch, Address]]:
        return [(each, chat_of(reader, each)) for each in making.visible_to(reader, visit.person)]

    return await visit.render("admin/watches.html", watches=await visit.app.database.read(look))


async def _make(visit: Visit) -> web.Response:
    """An address is a site to watch, and anything else a topic."""
    fields = visit.fields()
    subject = fields.pop("subject", "")
    is_site = subject.lower().startswith(("http://", "https://")) and len(subject.split()) == 1
    request = (
        SiteWatchRequest.read(fields | {"url": subject})
        if is_site
        else TopicWatchRequest.read(fields | {"question": subject})
    )
    starter = visit.starter
    watch = await visit.app.database.write(making.make, starter, request)
    return await visit.redirect(PATH, say("admin.watch_made", watch=watch.id))


async def _stop(visit: Visit) -> web.Response:
    def stop(tx: Transaction) -> None:
        visit.app.services.watches.stop(tx, _named(tx, visit), visit.person)

    await visit.app.database.write(stop)
    return await visit.redirect(PATH, say("watch.stopped", watch=visit.params["id"]))


async def _resume(visit: Visit) -> web.Response:
    def resume(tx: Transaction) -> None:
        visit.app.services.watches.resume(tx, _named(tx, visit), visit.person)

    await visit.app.database.write(resume)
    return await visit.redirect(PATH, say("admin.watch_resumed", watch=visit.params["id"]))


def _named(reader: Reader, visit: Visit) -> Watch:
    return making.visible_watch(reader, visit.person, visit.params["id"])


PAGES = [
    get(PATH, _list, "member", Nav(say("admin.watches"), "eye")),
    post(PATH, _make, "member"),
    post(PATH + "/{id}/stop", _stop, "member"),
    post(PATH + "/{id}/resume", _resume, "member"),
]
