"""Starting, listing, reading, following, steering and deleting runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

from aiohttp import web
from pydantic import BeforeValidator, Field

from config.phrases import Language
from config.settings.alerts import KINDS
from config.settings.section import Many
from gateway.access.people import Person
from gateway.crawls.request import CrawlRequest
from gateway.http import events
from gateway.http.api.call import Call
from gateway.http.api.operation import Json, Operations
from gateway.http.api.reading import Input, Paging
from gateway.http.api.replies import Page
from gateway.http.negotiation import accepted, as_a_response
from gateway.inquiry.request import ResearchRequest
from gateway.operating import history
from gateway.presenters import presenter_of
from gateway.runs import browsing, reports
from gateway.runs.deciding import LONGEST_NOTE
from gateway.runs.presenter import MEDIA_TYPES, OTHER_NAMES, FileFormat
from gateway.runs.request import Line, Request
from gateway.shapes import runs as replies
from storage.runs.gates import Verdict
from storage.runs.model import Run, Status
from storage.transactions import Transaction

api = Operations("runs", needs="members")


class InProject(Request):
    project: Line | None = Field(None, description="Only an admin may choose one.")


class NewResearch(InProject, ResearchRequest):
    """Only `question` is needed: 10 to 2,000 characters. An option's name in chat is understood too."""


class NewCrawl(InProject, CrawlRequest):
    """Only `url` is needed."""


class RunsQuery(Paging):
    status: Many[Literal[tuple(map(str, Status))]] = ()  # type: ignore[valid-type]
    kind: Literal[KINDS] | None = None  # type: ignore[valid-type]
    project: Line | None = None
    archived: bool = False
    """With `true`, the archive is listed instead."""
    q: str = Field("", max_length=200)
    """Words that must all be in the question."""


class ReportQuery(Input):
    format: (
        Annotated[FileFormat, BeforeValidator(lambda name: OTHER_NAMES.get(name.lower(), name.lower()))]
        | None
    ) = None
    """Unset: as `Accept` says, and else Markdown."""
    language: Language | None = None
    """That of its headings."""


class EventsQuery(Input):
    after: int = Field(0, ge=0, lt=10**events.LONGEST_ID)
    """In place of `Last-Event-ID`."""


class Decision(Input):
    verdict: Verdict = "approve"
    note: str | None = Field(None, max_length=LONGEST_NOTE)
    """With `revise`: what to change."""
    gate: str | None = None
    """The `key` of the gate that was looked at, to be sure of deciding that one."""


class Archiving(Input):
    archived: bool = True


@api(
    "POST",
    "/runs",
    replies.Run,
    status=202,
    keyed=True,
    example={"question": "What is a receipt?", "library": "manual"},
)
async def start_run(call: Call, body: NewResearch | NewCrawl) -> web.Response:
    """Start research, a swarm or a crawl."""
    run = await call.database.write(replace(call.starter, project=body.project).start, body, call.key)
    return await call.accepted(run.id)


@api("GET", "/runs", Page[replies.RunSummary])
async def list_runs(call: Call, query: RunsQuery) -> Json:
    """List or search runs, without their reports."""
    wanted = browsing.Wanted(
        statuses=query.status, kind=query.kind, project=query.project, archived=query.archived, words=query.q
    )
    found, following = await call.database.read(browsing.page, call.person, wanted, query.cursor, query.limit)
    return {"items": [reports.summary_json(run) for run in found], "next": following}


@api("GET", "/runs/{id}", replies.Run)
async def get_run(call: Call, id: str) -> Json:
    """Read a run."""
    return await call.database.read(
        lambda reader: call.run_json(reader, browsing.visible_run(reader, call.person, id).id)
    )


@api("GET", "/runs/{id}/report", [*MEDIA_TYPES.values()])
async def get_report(call: Call, id: str, query: ReportQuery) -> web.Response:
    """Get a run's report as a file."""
    run = await call.database.read(browsing.visible_run, call.person, id)
    form = query.format or accepted(call.request.headers.get("Accept", ""), presenter_of(run).formats)
    return as_a_response(await call.database.read(reports.exported, run.id, form, query.language))


@api("GET", "/runs/{id}/events", [events.MEDIA_TYPE], headers={"Last-Event-ID": "Go on after this event."})
async def follow_run(call: Call, id: str, query: EventsQuery) -> web.StreamResponse:
    """Follow a run's events.

    The stream closes when the run has ended or waits for a person, and when the token is revoked.
    """
    run = await call.database.read(browsing.visible_run, call.person, id)
    return await events.stream(call.request, run.id, call.bearer)


@api("POST", "/runs/{id}/approve", replies.Run, status=202)
async def approve_run(call: Call, id: str, body: Decision) -> Json:
    """Approve, revise or reject at a gate."""
    return await _steer(call, id, partial(call.services.decisions.decide, **body.model_dump()))


@api("POST", "/runs/{id}/cancel", replies.Run, status=202)
async def cancel_run(call: Call, id: str) -> Json:
    """Cancel a run."""
    return await _steer(call, id, call.services.runs.cancel)


@api("POST", "/runs/{id}/resume", replies.Run, status=202)
async def resume_run(call: Call, id: str) -> Json:
    """Go on with an interrupted run."""
    return await _steer(call, id, call.services.decisions.resume)


@api("POST", "/runs/{id}/archive", replies.Run)
async def archive_run(call: Call, id: str, body: Archiving) -> Json:
    """Put a run into the archive, or take it out."""
    return await _steer(call, id, partial(history.archive, archived=body.archived))


@api("DELETE", "/runs/{id}", replies.DeletedRun)
async def delete_run(call: Call, id: str) -> Json:
    """Delete a run and all that it made."""
    await call.database.read(browsing.visible_run, call.person, id)
    remains = await history.delete(call.database, id, call.person)
    return {"id": id, "deleted": True, "detail": remains.render()}


async def _steer(call: Call, run_id: str, change: Callable[[Transaction, str, Person], Run]) -> Json:
    await call.database.write(
        lambda tx: change(tx, browsing.visible_run(tx, call.person, run_id).id, call.person)
    )
    return await call.database.read(call.run_json, run_id)
