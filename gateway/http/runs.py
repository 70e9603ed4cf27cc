"""Starting, listing, reading, steering and deleting runs."""

from collections.abc import Callable
from functools import partial

from aiohttp import web

from config.errors import Invalid
from config.phrases import say
from gateway.access.people import Person
from gateway.app import App
from gateway.crawls.request import CrawlRequest
from gateway.http.reading import Paging, Query, body_of, query_of
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.resolver import Asking
from gateway.operating import history
from gateway.runs import reports
from gateway.runs.presenter import MEDIA_TYPES, FileFormat
from gateway.runs.request import Request
from storage.runs import queries
from storage.runs.gates import Verdict
from storage.runs.model import Run, Status
from storage.transactions import Transaction

ADMIN = Person.operator("api", "admin")
LONGEST_KEY = 200
# The report is ours, and holds the words of strangers' pages: it may run nothing and load nothing.
_REPORT_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
    "Vary": "Accept",
}


class RunsQuery(Paging):
    status: Status | None = None
    archived: bool = False


class ReportQuery(Query):
    format: FileFormat | None = None


class Decision(Request):
    verdict: Verdict = "approve"
    note: str | None = None
    gate: str | None = None
    """The `key` of the gate that was looked at, to be sure of deciding that one."""


class Archiving(Request):
    archived: bool = True


class RunsApi:
    def __init__(self, app: App) -> None:
        self._app = app
        self._database = app.database

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/runs", self.start),
            web.get("/runs", self.page),
            web.get("/runs/{id}", self.read),
            web.get("/runs/{id}/report", self.report),
            web.post("/runs/{id}/cancel", self.cancel),
            web.post("/runs/{id}/approve", self.approve),
            web.post("/runs/{id}/resume", self.resume),
            web.post("/runs/{id}/archive", self.archive),
            web.delete("/runs/{id}", self.delete),
        ]

    async def start(self, request: web.Request) -> web.Response:
        key = request.headers.get("Idempotency-Key")
        if key is not None and not (0 < len(key) <= LONGEST_KEY and key.isascii()):
            raise Invalid(say("api.bad_key", longest=LONGEST_KEY))
        request_key, services = key and f"{ADMIN.account}:{key}", self._app.services
        body = await body_of(request)
        asked = (CrawlRequest if body.get("kind") == "crawl" else ResearchRequest).read(body)

        def admit(tx: Transaction) -> Run:
            snapshot = (
                asked.resolve(tx, services.settings, Asking(ADMIN))
                if isinstance(asked, CrawlRequest)
                else services.resolver.resolve(tx, asked, Asking(ADMIN))
            )
            return services.runs.start(tx, snapshot.asked_by(ADMIN, request_key=request_key))

        run = await self._database.write(admit)
        started = await self._database.read(reports.run_json, run.id)
        return web.json_response(started, status=202, headers={"Location": f"{request.path}/{run.id}"})

    async def page(self, request: web.Request) -> web.Response:
        query = query_of(request, RunsQuery)
        found, following = await self._database.read(
            queries.page, query.status, query.cursor, query.limit, archived=query.archived
        )
        return web.json_response({"items": [reports.summary_json(run) for run in found], "next": following})

    async def read(self, request: web.Request) -> web.Response:
        return web.json_response(await self._database.read(reports.run_json, request.match_info["id"]))

    async def report(self, request: web.Request) -> web.Response:
        form = query_of(request, ReportQuery).format or _accepted(request.headers.get("Accept", ""))
        file = await self._database.read(reports.exported, request.match_info["id"], form)
        return web.Response(
            body=file.content, content_type=file.media_type, charset="utf-8", headers=_REPORT_HEADERS
        )

    async def cancel(self, request: web.Request) -> web.Response:
        return await self._steer(request, self._app.services.runs.cancel)

    async def approve(self, request: web.Request) -> web.Response:
        decision = Decision.read(await body_of(request) if request.can_read_body else {})
        return await self._steer(
            request, partial(self._app.services.decisions.decide, **decision.model_dump())
        )

    async def resume(self, request: web.Request) -> web.Response:
        return await self._steer(request, self._app.services.decisions.resume)

    async def archive(self, request: web.Request) -> web.Response:
        wanted = Archiving.read(await body_of(request) if request.can_read_body else {})
        return await self._steer(request, partial(history.archive, archived=wanted.archived), status=200)

    async def delete(self, request: web.Request) -> web.Response:
        run_id = request.match_info["id"]
        remains = await history.delete(self._database, run_id, ADMIN)
        return web.json_response({"id": run_id, "deleted": True, "detail": remains.render()})

    async def _steer(
        self, request: web.Request, change: Callable[[Transaction, str, Person], Run], status: int = 202
    ) -> web.Response:
        run = await self._database.write(change, request.match_info["id"], ADMIN)
        return web.json_response(await self._database.read(reports.run_json, run.id), status=status)


def _accepted(header: str) -> FileFormat:
    forms = {media_type: form for form, media_type in MEDIA_TYPES.items()}
    wanted = (each.partition(";")[0].strip().lower() for each in header.split(","))
    return next((forms[each] for each in wanted if each in forms), "md")
