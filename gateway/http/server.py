"""The one HTTP server: health, the API, and the routes of platforms that call us."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from adapters.port import CanServeHttp
from config.errors import ConfigError, Forbidden
from config.phrases import say
from gateway.access.tokens import Tokens
from gateway.alerts.http import AlertsApi
from gateway.app import App
from gateway.http.events import FEED
from gateway.http.health import Health
from gateway.http.problems import as_problems
from gateway.http.receipts import ReceiptsApi
from gateway.http.runs import RunsApi
from gateway.operating.metrics import Metrics
from gateway.panel import Panel
from gateway.runs.feed import Feed
from notifications.monitor import Monitor

API = "/api/v1"
LARGEST_BODY = 1024 * 1024


class CannotListen(ConfigError):
    def __init__(self, listen: str, error: OSError) -> None:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        super().__init__(say("gateway.cannot_listen", listen=listen, why=why or ""))


@asynccontextmanager
async def listening(app: App, monitor: Monitor) -> AsyncIterator[str]:
    """Yields the server's URL."""
    server = app.configuration.settings.server
    runner = web.AppRunner(_application(app, monitor), access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *server.host_and_port, backlog=512).start()
        except OSError as error:
            raise CannotListen(server.listen, error) from error
        yield f"http://{server.listen.rpartition(':')[0]}:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


def _application(app: App, monitor: Monitor) -> web.Application:
    bearer = _bearer(app)
    api = web.Application(middlewares=[bearer])
    api.add_routes([*RunsApi(app).routes(), *ReceiptsApi(app).routes(), *AlertsApi(app).routes()])
    root = web.Application(middlewares=[as_problems], client_max_size=LARGEST_BODY)
    root[FEED] = feed = Feed(app.database)
    root.on_shutdown.append(lambda _: feed.close())
    root.add_subapp(API, api)
    root.add_routes(Health(app, monitor).routes())
    root.add_routes(Panel(app, monitor).routes())
    root.router.add_get("/metrics", _guarded(Metrics(app, monitor).scrape, bearer))
    for adapter in app.services.adapters.values():
        if isinstance(adapter, CanServeHttp):
            root.add_routes(adapter.http_routes())
    return root


def _guarded(handler: Handler, guard: Middleware) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        return await guard(request, handler)

    return handle


def _bearer(app: App) -> Middleware:
    tokens = Tokens(app.services.people, app.configuration.secrets.footnotes_admin_token)

    @web.middleware
    async def authorise(request: web.Request, handler: Handler) -> web.StreamResponse:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        bearer = await app.database.read(tokens.bearer_of, given if scheme.lower() == "bearer" else "")
        if not bearer.person.is_admin:
            raise Forbidden(say("access.admins_only"))
        return await handler(request)

    return authorise
