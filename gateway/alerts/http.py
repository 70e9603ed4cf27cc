"""Routes, silences and the ledger of alerts, over HTTP."""

from aiohttp import web

from config.settings.alerts import Route
from gateway.alerts import as_json
from gateway.alerts.requests import SilenceRequest, read
from gateway.app import App
from gateway.http.reading import Paging, Query, body_of, query_of
from gateway.http.runs import ADMIN
from gateway.receipts import receipt_json


class ExplainQuery(Query):
    event: str
    run: str | None = None


class AlertsQuery(Paging):
    active: bool = False


class AlertsApi:
    def __init__(self, app: App) -> None:
        self._database = app.database
        self._alerting = app.services.alerting

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/routes", self.list_routes),
            web.post("/routes", self.add_route),
            web.get("/routes/explain", self.explain),
            web.delete("/routes/{name}", self.remove_route),
            web.post("/routes/{name}/test", self.test_route),
            web.get("/silences", self.list_silences),
            web.post("/silences", self.silence),
            web.delete("/silences/{id}", self.end_silence),
            web.get("/alerts", self.list_alerts),
        ]

    async def list_routes(self, _request: web.Request) -> web.Response:
        return web.json_response(await self._database.read(as_json.routes_json, self._alerting))

    async def add_route(self, request: web.Request) -> web.Response:
        route = read(Route, await body_of(request))
        await self._database.write(self._alerting.add_route, route, ADMIN)
        return web.json_response(
            await self._database.read(as_json.route_json, self._alerting, route), status=201
        )

    async def explain(self, request: web.Request) -> web.Response:
        query = query_of(request, ExplainQuery)
        body = await self._database.read(as_json.explanation_json, self._alerting, query.event, query.run)
        return web.json_response(body)

    async def remove_route(self, request: web.Request) -> web.Response:
        await self._database.write(self._alerting.remove_route, request.match_info["name"], ADMIN)
        return web.Response(status=204)

    async def test_route(self, request: web.Request) -> web.Response:
        delivery = await self._database.write(self._alerting.test_route, request.match_info["name"], ADMIN)
        return web.json_response(await self._database.read(receipt_json, delivery), status=202)

    async def list_silences(self, _request: web.Request) -> web.Response:
        return web.json_response(await self._database.read(as_json.silences_json))

    async def silence(self, request: web.Request) -> web.Response:
        asked = read(SilenceRequest, await body_of(request))
        silence = await self._database.write(self._alerting.silence, asked, ADMIN)
        return web.json_response(as_json.silence_json(silence), status=201)

    async def end_silence(self, request: web.Request) -> web.Response:
        await self._database.write(self._alerting.end_silence, request.match_info["id"], ADMIN)
        return web.Response(status=204)

    async def list_alerts(self, request: web.Request) -> web.Response:
        query = query_of(request, AlertsQuery)
        return web.json_response(await self._database.read(as_json.alerts_json, **query.model_dump()))
