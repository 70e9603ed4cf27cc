"""The one HTTP server: health, the API, the panel, and the routes of platforms that call us."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web

from adapters.port import CanServeHttp
from config.errors import ConfigError
from config.phrases import say
from gateway.app import App
from gateway.http.api import Api
from gateway.http.events import FEED
from gateway.http.health import Health
from gateway.http.problems import as_problems
from gateway.operating.metrics import Metrics
from gateway.panel import Panel
from gateway.runs.feed import Feed
from notifications.monitor import Monitor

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
    api, feed = Api(app, monitor), Feed(app.database)
    root = web.Application(middlewares=[as_problems], client_max_size=LARGEST_BODY)
    root[FEED] = feed
    root.on_shutdown.append(lambda _: feed.close())
    for door in (api, Health(app, monitor), Panel(app, monitor)):
        root.add_routes(door.routes())
    root.router.add_get("/metrics", api.for_admins(Metrics(app, monitor).scrape))
    for adapter in app.services.adapters.values():
        if isinstance(adapter, CanServeHttp):
            root.add_routes(adapter.http_routes())
    return root
