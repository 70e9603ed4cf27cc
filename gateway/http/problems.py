"""Every error as an RFC 9457 problem document."""

import re
from http import HTTPStatus

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from config.errors import Conflict, FootnotesError, Forbidden, Invalid, NotFound
from config.phrases import Phrase, say
from gateway.access.limits import OverLimit
from gateway.access.tokens import Unauthorised
from gateway.http.events import TooManyStreams
from gateway.operating.allowance import StorageFull
from gateway.runs.service import QueueFull
from storage.database import StorageFailed

_SECRET_OF_A_LINK = re.compile(r"/\w{24,}")  # no id is as long
MEDIA_TYPE = "application/problem+json"
RETRY_AFTER_SECONDS = 30

log = structlog.get_logger()


class BadBody(FootnotesError):
    code = "bad_body"


class TooLarge(FootnotesError):
    code = "too_large"


_STATUSES: dict[type[FootnotesError], int] = {
    BadBody: 400,
    Unauthorised: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    Invalid: 422,
    OverLimit: 429,
    TooManyStreams: 503,
    QueueFull: 503,
    StorageFailed: 503,
    StorageFull: 507,
}
_LATER = {"Retry-After": str(RETRY_AFTER_SECONDS)}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: _LATER, 503: _LATER}


def status_of(error: FootnotesError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def problem(status: int, code: str, detail: Phrase) -> web.Response:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status}
    said = detail.render().encode(errors="replace").decode()  # it may repeat half of a surrogate pair
    return web.json_response(
        body | {"code": code, "detail": said},
        status=status,
        content_type=MEDIA_TYPE,
        headers=HEADERS.get(status),
    )


@web.middleware
async def as_problems(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except FootnotesError as error:
        return problem(status_of(error), error.code, error.phrase)
    except web.HTTPNotFound:
        return problem(404, "no_such_route", say("api.no_such_route"))
    except web.HTTPMethodNotAllowed as error:
        allowed = ", ".join(sorted(error.allowed_methods))
        response = problem(405, "method_not_allowed", say("api.method_not_allowed", allowed=allowed))
        response.headers["Allow"] = allowed
        return response
    except web.HTTPRequestEntityTooLarge:
        return problem(413, "too_large", say("api.too_large", kilobytes=request.client_max_size // 1024))
    except web.HTTPException:
        raise
    except Exception as fault:
        log.exception("a request failed", path=_SECRET_OF_A_LINK.sub("/…", request.path))
        return problem(500, "internal_error", say("request.internal_error", kind=type(fault).__name__))
