"""Making a link to one report, and what it opens."""

from datetime import datetime

from aiohttp import web

from config.errors import Forbidden, NotFound
from config.phrases import say
from gateway.panel.page import get
from gateway.panel.pages.reading import footnote_in, reader_values
from gateway.panel.runs import Opened, opened
from gateway.panel.sharing import PATH, SharedLinks
from gateway.panel.visit import Visit
from storage.runs import queries
from storage.transactions import Reader


async def share(visit: Visit) -> web.Response:
    shown, links = await opened(visit), _links(visit)
    if not visit.person.may_steer(shown.run):
        raise Forbidden(say("access.not_yours"))
    if not (shown.is_published and links.lifetime):
        raise NotFound(say("panel.no_such_page"))
    here = f"{'https' if visit.is_secure else 'http'}://{visit.request.host}"
    url = (visit.app.services.settings.server.public_url or here).rstrip("/") + links.path(shown.run.id)
    return await visit.render(
        "share.html", shown=shown, url=url, until=visit.app.clock.now() + links.lifetime
    )


async def report(visit: Visit) -> web.Response:
    shown, base, until = await _behind_the_link(visit)
    return await visit.render("shared.html", until=until, **reader_values(shown, base))


async def footnote(visit: Visit) -> web.Response:
    shown, base, _ = await _behind_the_link(visit)
    return await footnote_in(visit, shown, base, for_outsiders=True)


async def _behind_the_link(visit: Visit) -> tuple[Opened, str, datetime]:
    run_id, ticket = visit.params["id"], visit.params["ticket"]
    until = _links(visit).expiry(run_id, ticket)

    def read(reader: Reader) -> Opened:
        run = queries.find(reader, run_id)
        if run and (shown := Opened.of(reader, run, visit.app.services)).is_published:
            return shown
        raise NotFound(say("panel.shared_link_ended"))

    return await visit.app.database.read(read), f"{PATH}/{run_id}/{ticket}", until


def _links(visit: Visit) -> SharedLinks:
    return SharedLinks(visit.app.configuration, visit.app.clock)


PAGES = [
    get("/panel/runs/{id}/share", share, "member"),
    get(PATH + "/{id}/{ticket}", report, "anyone"),
    get(PATH + "/{id}/{ticket}/footnotes/{number}", footnote, "anyone"),
]
