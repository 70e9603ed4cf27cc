"""Listing receipts."""

from aiohttp import web

from gateway.app import App
from gateway.http.reading import Paging, query_of
from gateway.receipts import receipts_json


class ReceiptsQuery(Paging):
    run: str | None = None
    state: str | None = None


class ReceiptsApi:
    def __init__(self, app: App) -> None:
        self._database = app.database

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/receipts", self.page)]

    async def page(self, request: web.Request) -> web.Response:
        query = query_of(request, ReceiptsQuery)
        return web.json_response(await self._database.read(receipts_json, **query.model_dump()))
