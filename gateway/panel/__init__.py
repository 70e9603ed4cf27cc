"""The web panel. See docs/panel.md."""

from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from aiohttp import web

    from gateway.app import App
    from gateway.panel.site import Site
    from notifications.monitor import Monitor


class Panel:
    """Its pages are imported at the first visit, so a gateway that nobody visits does not carry them."""

    def __init__(self, app: "App", monitor: "Monitor") -> None:
        self._app = app
        self._monitor = monitor

    def routes(self) -> "list[web.RouteDef]":
        from aiohttp import web

        return [web.get("/", self._handle), web.route("*", "/panel{rest:(/.*)?}", self._handle)]

    async def _handle(self, request: "web.Request") -> "web.StreamResponse":
        return await self._site.handle(request)

    @cached_property
    def _site(self) -> "Site":
        from gateway.panel.site import Site

        return Site(self._app, self._monitor)
