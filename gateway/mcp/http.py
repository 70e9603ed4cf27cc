"""Serves streamable HTTP, to callers that have a token and come by one of this server's names."""

import asyncio
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import urlsplit

import uvicorn
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import ValidationError
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from config.errors import FootnotesError, Invalid, NotFound
from config.phrases import say
from config.settings.gateway import ServerSettings
from gateway.access.people import Person
from gateway.access.tokens import Bearer, Tokens, Unauthorised
from gateway.http.problems import status_of
from gateway.mcp.server import Context, server_of
from gateway.mcp.workshop import Workshop

DEFAULT_LISTEN = "127.0.0.1:8471"
PATH = "/mcp"
LARGEST_BODY = 2**20
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")


def bound(listen: str) -> socket.socket:
    try:
        host, port = ServerSettings(listen=listen).host_and_port
    except ValidationError:
        raise Invalid(say("settings.bad_listen", typed=listen)) from None
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Invalid(say("agents.cannot_listen", listen=listen, why=error.strerror or "")) from error


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://{_bracketed(host)}:{port}{PATH}"


async def serve(workshop: Workshop, listener: socket.socket, other_names: Sequence[str] = ()) -> None:
    """Until cancelled."""
    sessions = StreamableHTTPSessionManager(
        server_of(workshop, _caller_of),
        security_settings=_own_names(listener, other_names),
        max_request_body_size=LARGEST_BODY,
    )
    options = uvicorn.Config(
        _Door(workshop, sessions),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=2,
    )
    server = _Server(options)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        async with sessions.run():
            await asyncio.shield(serving)
    finally:
        server.should_exit = True
        await serving


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the command has handlers of its own


class _Caller(AuthenticatedUser):
    """By which the SDK keeps a session to the token that opened it."""

    def __init__(self, bearer: Bearer) -> None:
        super().__init__(AccessToken(token=bearer.token_id, client_id=bearer.token_id, scopes=[]))
        self.person = bearer.person


class _Door:
    """Checks the token of every request, so that revoking one ends its sessions too."""

    def __init__(self, workshop: Workshop, sessions: StreamableHTTPSessionManager) -> None:
        app = workshop.app
        self._database = app.database
        self._tokens = Tokens(app.services.people, app.configuration.secrets.footnotes_admin_token)
        self._sessions = sessions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["path"].rstrip("/") != PATH:
                raise NotFound(say("agents.wrong_path", path=PATH))
            scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
            shown = secret if scheme.lower() == "bearer" else ""
            bearer = await self._database.read(self._tokens.bearer_of, shown)
        except FootnotesError as error:
            await _refusal(error)(scope, receive, send)
        else:
            await self._sessions.handle_request({**scope, "user": _Caller(bearer)}, receive, send)


def _caller_of(context: Context) -> Person:
    caller = context.request and context.request.user
    assert isinstance(caller, _Caller)
    return caller.person


def _refusal(error: FootnotesError) -> JSONResponse:
    status = status_of(error)
    problem = {"status": status, "code": error.code, "detail": error.phrase.render()}
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(error, Unauthorised) else None
    return JSONResponse(problem, status, headers, "application/problem+json")


def _own_names(listener: socket.socket, other_names: Sequence[str]) -> TransportSecuritySettings:
    """A web page can reach loopback under a name of its own, but not under one of these."""
    address, port, *_ = listener.getsockname()
    proxied = [*map(_host_in, other_names)]
    names = [*_LOOPBACK_NAMES, _bracketed(address), *proxied]
    return TransportSecuritySettings(
        allowed_hosts=[*names, *(f"{name}:*" for name in names)],
        allowed_origins=[
            *(f"http://{name}:{port}" for name in names),
            *(f"https://{name}" for name in proxied),
        ],
    )


def _host_in(typed: str) -> str:
    try:
        host = urlsplit(typed if "://" in typed else f"//{typed}").hostname
    except ValueError:
        host = None
    if not host or "*" in host:
        raise Invalid(say("agents.bad_host", typed=typed[:40]))
    return _bracketed(host)


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
