"""Starting a run: from the first page, or going on from a report."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from aiohttp import web
from pydantic import BaseModel

from config.errors import NotFound
from config.phrases import say
from gateway.access.visibility import Readers
from gateway.inquiry import continuing
from gateway.inquiry.snapshot import Inquiry
from gateway.libraries import access as libraries
from gateway.panel.page import HOME, Nav, get, post
from gateway.panel.runs import Listed, path_of
from gateway.panel.visit import Visit
from gateway.runs import browsing
from gateway.runs.service import steerable
from gateway.runs.starting import read_request
from research.question import checked_question
from storage.runs.model import Run
from storage.transactions import Reader, Transaction

RECENT = 4
_A_LINE_EACH = ("topic_seeds", "outline")


class Asked(BaseModel):
    kind: Literal["research", "swarm", "crawl"] = "research"


async def ask(visit: Visit) -> web.Response:
    def read(reader: Reader) -> tuple[list[Run], list[str]]:
        recent, _ = browsing.page(reader, visit.person, browsing.Wanted(), None, RECENT)
        return recent, libraries.names(reader, Readers.only(reader, visit.person))

    recent, names = await visit.app.database.read(read)
    kind = visit.query(Asked).kind
    return await visit.render("ask.html", kind=kind, recent=[*map(Listed, recent)], libraries=names)


async def start(visit: Visit) -> web.Response:
    fields: dict[str, object] = dict(visit.fields())
    for name in fields.keys() & _A_LINE_EACH:
        fields[name] = [line for line in visit.text(name).splitlines() if line.strip()]
    if visit.text("kind") != "crawl":
        checked_question(visit.text("question"))  # told without the name of a field
    run = await visit.app.database.write(visit.starter.start, read_request(fields))
    return await visit.redirect(path_of(run.id))


async def ask_more(visit: Visit) -> web.Response:
    return await _go_on(visit, partial(continuing.follow_up, question=visit.text("question")))


async def go_deeper(visit: Visit) -> web.Response:
    return await _go_on(visit, continuing.deeper)


async def _go_on(visit: Visit, following: Callable[[Run], Inquiry]) -> web.Response:
    starter = visit.starter

    def admit(tx: Transaction) -> Run:
        earlier = steerable(tx, browsing.visible_run(tx, visit.person, visit.params["id"]).id, visit.person)
        if earlier.kind not in ("research", "swarm"):
            raise NotFound(say("panel.no_such_page"))
        return starter.admit(
            tx, starter.services.resolver.renewed(tx, following(earlier), starter.asking(tx))
        )

    return await visit.redirect(path_of((await visit.app.database.write(admit)).id))


PAGES = [
    get(HOME, ask, "member", Nav(say("panel.nav_ask"), "pen")),
    post("/panel/runs", start, "member"),
    post("/panel/runs/{id}/ask-more", ask_more, "member"),
    post("/panel/runs/{id}/go-deeper", go_deeper, "member"),
]
