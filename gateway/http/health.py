"""The two open routes. They tell states and never causes, which are for admins."""

import asyncio
from contextlib import suppress

from aiohttp import web

from gateway.app import App
from notifications.monitor import Monitor

FIRST_CHECK_SECONDS = 3


def readiness(app: App, monitor: Monitor) -> dict[str, bool]:
    """A standby is ready: it serves HTTP, and the monitor is the leader's."""
    return {
        "database": app.database.failure is None and app.member.is_in_touch,
        "monitor": monitor.healthy or not app.member.answers_for_the_monitor,
    }


class Health:
    def __init__(self, app: App, monitor: Monitor) -> None:
        self._app = app
        self._monitor = monitor

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/healthz", self.alive), web.get("/readyz", self.ready)]

    async def alive(self, _request: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def ready(self, _request: web.Request) -> web.Response:
        """A platform that is down is shown, and does not make the others unready."""
        if self._app.member.answers_for_the_monitor:  # just after the start, the answer is a moment away
            with suppress(TimeoutError):
                await asyncio.wait_for(self._monitor.first_check(), FIRST_CHECK_SECONDS)
        checks = readiness(self._app, self._monitor)
        healths = {name: adapter.health() for name, adapter in self._app.services.adapters.items()}
        platforms = {
            name: {"inbound": h.inbound.state, "outbound": h.outbound.state} for name, h in healths.items()
        }
        is_ready = all(checks.values())
        role = "leader" if self._app.member.is_leading else "standby"
        body = {"ready": is_ready, "role": role, "checks": checks, "platforms": platforms}
        return web.json_response(body, status=200 if is_ready else 503)
