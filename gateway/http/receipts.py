"""Listing and settling receipts."""

from aiohttp import web

from gateway.app import App
from gateway.http.reading import Paging, query_of
from gateway.http.runs import ADMIN
from gateway.receipts import receipt_json, receipts_json


class ReceiptsQuery(Paging):
    run: str | None = None
    route: str | None = None
    state: str | None = None


class ReceiptsApi:
    def __init__(self, app: App) -> None:
        self._database = app.database
        self._services = app.services

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/receipts", self.page),
            web.get("/receipts/{id}", self.read),
            web.post("/receipts/{id}/resend", self.resend),
            web.post("/receipts/{id}/mark-delivered", self.mark_delivered),
        ]

    async def page(self, request: web.Request) -> web.Response:
        query = query_of(request, ReceiptsQuery)
        return web.json_response(await self._database.read(receipts_json, **query.model_dump()))

    async def read(self, request: web.Request) -> web.Response:
        return web.json_response(await self._database.read(receipt_json, request.match_info["id"]))

    async def resend(self, request: web.Request) -> web.Response:
        copy = await self._database.write(self._services.alerting.resend, request.match_info["id"], ADMIN)
        return web.json_response(await self._database.read(receipt_json, copy), status=202)

    async def mark_delivered(self, request: web.Request) -> web.Response:
        await self._database.write(self._services.alerting.mark_delivered, request.match_info["id"], ADMIN)
        return await self.read(request)
