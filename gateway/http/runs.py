"""Starting, listing, reading and cancelling runs."""

from aiohttp import web

from config.errors import Invalid
from config.phrases import say
from gateway.access.people import Person
from gateway.app import App
from gateway.http.reading import Paging, Query, body_of, query_of
from gateway.runs import reports
from gateway.runs.request import FileFormat, ResearchRequest
from gateway.runs.snapshot import resolve
from storage.runs import queries
from storage.runs.model import Status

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


class ReportQuery(Query):
    format: FileFormat | None = None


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
        ]

    async def start(self, request: web.Request) -> web.Response:
        key = request.headers.get("Idempotency-Key")
        if key is not None and not (0 < len(key) <= LONGEST_KEY and key.isascii()):
            raise Invalid(say("api.bad_key", longest=LONGEST_KEY))
        snapshot = resolve(ResearchRequest.read(await body_of(request)), self._app.configuration.settings)
        new = snapshot.asked_by(ADMIN, request_key=key and f"{ADMIN.account}:{key}")
        run = await self._database.write(self._app.services.runs.start, new)
        body = await self._database.read(reports.run_json, run.id)
        return web.json_response(body, status=202, headers={"Location": f"{request.path}/{run.id}"})

    async def page(self, request: web.Request) -> web.Response:
        query = query_of(request, RunsQuery)
        found, following = await self._database.read(queries.page, query.status, query.cursor, query.limit)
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
        run = await self._database.write(self._app.services.runs.cancel, request.match_info["id"], ADMIN)
        return web.json_response(await self._database.read(reports.run_json, run.id), status=202)


def _accepted(header: str) -> FileFormat:
    forms = {media_type: form for form, media_type in reports.MEDIA_TYPES.items()}
    wanted = (each.partition(";")[0].strip().lower() for each in header.split(","))
    return next((forms[each] for each in wanted if each in forms), "md")
