"""The small stages of a fetch. Origins and robots.txt have modules of their own."""

from dataclasses import dataclass, replace

import httpx
import structlog

from acquisition.domains import denial
from acquisition.fetching.hops import Hop, Reply, Send
from acquisition.outcomes import Attempt
from acquisition.transport.addresses import AddressGuard
from acquisition.transport.bodies import Body, read_body
from acquisition.transport.client import Client
from acquisition.transport.failures import RequestFailed
from acquisition.urls import BadUrl, parse, shown
from config.clock import Clock
from config.phrases import say, sentences
from config.settings.web import AcquisitionSettings

log = structlog.get_logger()


@dataclass(frozen=True)
class FollowRedirects:
    """Each redirect is a new hop, and so passes every later stage again."""

    limit: int

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        for _ in range(self.limit + 1):
            reply = await send(hop)
            if not reply.location:
                return reply
            hop = redirected(hop, reply.location)
        raise too_many_redirects(self.limit)


def redirected(hop: Hop, location: str) -> Hop:
    try:
        return replace(hop, url=parse(location, base=hop.url))
    except BadUrl as error:
        hop.trail.attempts.append(Attempt(shown(location), error.code))
        why = sentences(say("fetch.bad_redirect", host=hop.host), error.phrase)
        raise RequestFailed(why, code=error.code) from None


def too_many_redirects(limit: int) -> RequestFailed:
    return RequestFailed(say("fetch.too_many_redirects", limit=limit), code="too_many_redirects")


@dataclass(frozen=True)
class Retry:
    """Tries again when told to wait. The waiting is done at the origin, where it binds everybody."""

    times: int

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        for _ in range(self.times):
            reply = await send(hop)
            if not reply.asks_to_wait:
                return reply
        return await send(hop)


@dataclass(frozen=True)
class Record:
    clock: Clock

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        started, waited_before = self.clock.monotonic(), hop.trail.waited_seconds
        code, status = "timeout", None  # stands when the fetch's deadline cancels us
        backend = hop.backend
        try:
            reply = await send(hop)
            code, status = _code_of(reply), reply.status
            backend = "cache" if reply.cache == "hit" else backend
            return reply
        except RequestFailed as failure:
            code = failure.code
            raise
        finally:
            seconds = round(self.clock.monotonic() - started, 3)
            waited = round(hop.trail.waited_seconds - waited_before, 3)
            hop.trail.attempts.append(Attempt(str(hop.url), code, status, backend, seconds, waited))
            # A query string can hold somebody's token.
            log.info("request", url=str(hop.url).partition("?")[0], code=code, status=status, seconds=seconds)


def _code_of(reply: Reply) -> str:
    if reply.location:
        return "redirect"
    return "ok" if reply.succeeded else "not_modified" if reply.status == 304 else "http_error"


async def check_scope(send: Send, hop: Hop) -> Reply:
    if hop.in_scope and not hop.in_scope(str(hop.url)):
        raise RequestFailed(say("fetch.out_of_scope", host=hop.host), code="out_of_scope")
    return await send(hop)


@dataclass(frozen=True)
class CheckDomain:
    settings: AcquisitionSettings

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        if why := denial(hop.host, self.settings):
            raise RequestFailed(why, code="domain_denied")
        return await send(hop)


@dataclass(frozen=True)
class CheckAddress:
    guard: AddressGuard

    async def __call__(self, send: Send, hop: Hop) -> Reply:
        checked = await self.guard.check(hop.host)
        if checked.private and not hop.may_be_private:
            raise RequestFailed(say("fetch.not_from_this_chat", host=hop.host), code="private_address")
        hop.trail.private |= checked.private
        return await send(hop)


@dataclass(frozen=True)
class Download:
    client: Client

    async def __call__(self, hop: Hop) -> Reply:
        request = httpx.Request("GET", hop.url, headers=_headers(hop))
        hop.trail.cookies.set_cookie_header(request)
        async with self.client.send(request, hop.time) as response:
            body = await read_body(response, hop.size) if response.is_success else Body()
        reply = Reply(hop.url, response.status_code, response.headers, body)
        if reply.location and all(value.isascii() for value in reply.headers.get_list("set-cookie")):
            hop.trail.cookies.extract_cookies(response)
        return reply


def _headers(hop: Hop) -> dict[bytes, bytes]:
    headers = {
        "Host": hop.url.netloc.decode(),  # httpx's own fails on names that only browsers accept
        "If-None-Match": hop.known and hop.known.etag,
        "If-Modified-Since": hop.known and hop.known.last_modified,
        "Cookie": hop.cookie,
    }
    return {name.encode(): value.encode() for name, value in headers.items() if value}
