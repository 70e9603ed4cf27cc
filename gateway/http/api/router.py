"""Finds a request's operation, checks the caller's role, reads what it takes, and calls it."""

from aiohttp import web

from config.errors import Forbidden
from config.phrases import say
from gateway.access.limits import RecentCalls
from gateway.access.tokens import Bearer
from gateway.app import App
from gateway.http.api import PREFIX, reading
from gateway.http.api.call import Call
from gateway.http.api.operation import Operation
from gateway.http.api.resources import OPERATIONS
from gateway.http.uploads import uploads_in
from notifications.monitor import Monitor


class Router:
    def __init__(self, app: App, monitor: Monitor) -> None:
        self._app = app
        self._monitor = monitor
        self._recent_calls = RecentCalls(app.clock)
        self._paths = web.UrlDispatcher()
        self._operations: dict[web.AbstractRoute, Operation] = {}
        for operation in OPERATIONS:
            for method in ("GET", "HEAD") if operation.method == "GET" else (operation.method,):
                route = self._paths.add_route(method, PREFIX + operation.path, operation.handler)
                self._operations[route] = operation

    async def answer(self, request: web.Request, bearer: Bearer) -> web.StreamResponse:
        match = await self._paths.resolve(request)
        if match.http_exception:
            raise match.http_exception
        operation = self._operations[match.route]
        if operation.needs == "admins" and not bearer.person.is_admin:
            raise Forbidden(say("access.admins_only"))
        self._recent_calls.admit(bearer.person, operation.path, operation.per_minute)
        key = reading.key_of(request) if operation.keyed else None
        arguments = {**reading.path_of(match), **await _inputs(operation, request)}
        call = Call(self._app, self._monitor, request, bearer, key, asked=(operation.path, arguments))
        match reply := await operation.handler(call, **arguments):
            case web.StreamResponse():
                return reply
            case None:
                return web.Response(status=operation.status)
        return web.json_response(reply, status=operation.status, headers={"Cache-Control": "no-store"})


async def _inputs(operation: Operation, request: web.Request) -> dict[str, object]:
    inputs: dict[str, object] = {}
    if operation.query:
        inputs["query"] = reading.query_of(request, operation.query)
    if operation.bodies:
        inputs["body"] = await reading.body_of(request, operation.bodies)
    if operation.takes_uploads:
        inputs["uploads"] = await uploads_in(request)
    return inputs
