"""Past runs: finding them, and putting them away."""

from typing import Literal

from aiohttp import web
from pydantic import BaseModel, Field

from config.phrases import say
from gateway.operating import history
from gateway.panel.page import Nav, get, post
from gateway.panel.runs import Listed, opened
from gateway.panel.visit import Visit
from gateway.runs import browsing
from storage.runs.model import ACTIVE, PARKED, Status

HISTORY = "/panel/runs"
PAGE_SIZE = 25
STATUSES = {
    "active": ACTIVE,
    "waiting": PARKED,
    "done": (Status.COMPLETED, Status.PARTIAL),
    "stopped": (Status.FAILED, Status.CANCELLED),
}


class Search(BaseModel):
    q: str = Field("", max_length=200)
    status: Literal["active", "waiting", "done", "stopped"] | None = None
    kind: Literal["research", "swarm", "crawl", "library"] | None = None
    archived: bool = False
    cursor: int | None = Field(None, ge=0, le=2**62)


async def runs(visit: Visit) -> web.Response:
    search = visit.query(Search)
    statuses = STATUSES[search.status] if search.status else ()
    wanted = browsing.Wanted(statuses=statuses, kind=search.kind, archived=search.archived, words=search.q)
    found, following = await visit.app.database.read(
        browsing.page, visit.person, wanted, search.cursor, PAGE_SIZE
    )
    return await visit.render("history.html", search=search, runs=[*map(Listed, found)], following=following)


async def archive(visit: Visit) -> web.Response:
    run, archived = (await opened(visit)).run, not visit.text("undo")
    await visit.app.database.write(history.archive, run.id, visit.person, archived=archived)
    return await visit.redirect(visit.back, say("panel.archived" if archived else "panel.unarchived"))


async def delete(visit: Visit) -> web.Response:
    shown = await opened(visit)
    remains = await history.delete(visit.app.database, shown.run.id, visit.person)
    return await visit.redirect(HISTORY if visit.back.startswith(shown.path) else visit.back, remains)


PAGES = [
    get(HISTORY, runs, "member", Nav(say("panel.nav_history"), "history")),
    post("/panel/runs/{id}/archive", archive, "member"),
    post("/panel/runs/{id}/delete", delete, "member"),
]
