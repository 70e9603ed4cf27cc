"""A run's own page, following it live, and steering it."""

from typing import Literal

from aiohttp import web

from acquisition.crawling import Crawl
from gateway.http import events
from gateway.panel.page import get, post
from gateway.panel.pages.reading import reader_values
from gateway.panel.runs import opened
from gateway.panel.visit import Visit
from gateway.runs.request import Request
from storage.runs.model import Status


class Decision(Request):
    verdict: Literal["approve", "revise", "reject"]
    note: str | None = None
    gate: str


async def show(visit: Visit) -> web.Response:
    shown = await opened(visit)
    if shown.report and shown.run.status is not Status.FAILED:
        return await visit.render("report.html", **reader_values(shown, shown.path))
    return await visit.render("crawl.html" if isinstance(shown.result, Crawl) else "run.html", shown=shown)


async def progress(visit: Visit) -> web.Response:
    return visit.fragment("progress.html", shown=await opened(visit))


async def stream(visit: Visit) -> web.StreamResponse:
    assert visit.session
    return await events.stream(visit.request, (await opened(visit)).run.id, visit.session)


async def decide(visit: Visit) -> web.Response:
    shown, decision = await opened(visit), Decision.read(visit.fields())
    decisions = visit.app.services.decisions
    await visit.app.database.write(decisions.decide, shown.run.id, visit.person, **decision.model_dump())
    return await visit.redirect(shown.path)


async def cancel(visit: Visit) -> web.Response:
    shown = await opened(visit)
    await visit.app.database.write(visit.app.services.runs.cancel, shown.run.id, visit.person)
    return await visit.redirect(shown.path)


async def resume(visit: Visit) -> web.Response:
    shown = await opened(visit)
    await visit.app.database.write(visit.app.services.decisions.resume, shown.run.id, visit.person)
    return await visit.redirect(shown.path)


PAGES = [
    get("/panel/runs/{id}", show, "member"),
    get("/panel/runs/{id}/progress", progress, "member"),
    get("/panel/runs/{id}/events", stream, "member"),
    post("/panel/runs/{id}/decide", decide, "member"),
    post("/panel/runs/{id}/cancel", cancel, "member"),
    post("/panel/runs/{id}/resume", resume, "member"),
]
