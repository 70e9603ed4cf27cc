"""The API under `/api/v1`. See docs/api.md."""

from functools import cached_property
from typing import TYPE_CHECKING

from aiohttp import web
from aiohttp.typedefs import Handler

from config.errors import Forbidden
from config.phrases import say
from gateway.access.tokens import Bearer, Tokens
from gateway.app import App
from notifications.monitor import Monitor

if TYPE_CHECKING:
    from gateway.http.api.router import Router

PREFIX = "/api/v1"


class Api:
    """Its operations are imported at the first call, so a gateway that nobody calls does not carry them."""

    def __init__(self, app: App, monitor: Monitor) -> None:
        self._app = app
        self._monitor = monitor
        self._tokens = Tokens(app.services.people, app.configuration.secrets.footnotes_admin_token)

    def routes(self) -> list[web.RouteDef]:
        return [web.route("*", PREFIX + r"{rest:(/[\s\S]*)?}", self._handle)]

    def for_admins(self, handler: Handler) -> Handler:
        """For a route outside the API that takes its tokens."""

        async def guarded(request: web.Request) -> web.StreamResponse:
            if not (await self._bearer_of(request)).person.is_admin:
                raise Forbidden(say("access.admins_only"))
            return await handler(request)

        return guarded

    async def _bearer_of(self, request: web.Request) -> Bearer:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        return await self._app.database.read(
            self._tokens.bearer_of, secret if scheme.lower() == "bearer" else ""
        )

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        bearer = await self._bearer_of(request)
        return await self._router.answer(request, bearer)

    @cached_property
    def _router(self) -> "Router":
        from gateway.http.api.router import Router

        return Router(self._app, self._monitor)
