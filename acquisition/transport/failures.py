"""Why a request gave nothing. These stay inside the package: callers get an outcome."""

import asyncio
import os
import socket
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx

from config.errors import FootnotesError
from config.phrases import say


class RequestFailed(FootnotesError):
    """A request that was refused or went wrong. Its code becomes the outcome's."""


@dataclass(frozen=True)
class TimeLimit:
    seconds: float
    setting: str
    """The key that a person would raise."""

    def passed_by(self, host: str) -> RequestFailed:
        why = say("fetch.timeout", host=host, seconds=self.seconds, setting=self.setting)
        return RequestFailed(why, code="timeout")


class Deadline:
    """The time for one page, which all the ways of reading it share."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._now = asyncio.get_running_loop().time
        self._end = self._now() + seconds

    @property
    def has_passed(self) -> bool:
        return self._now() >= self._end

    @asynccontextmanager
    async def enforced(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout_at(self._end):
                yield
        except TimeoutError:
            raise RequestFailed(say("fetch.out_of_time", seconds=self._seconds), code="timeout") from None


def not_resolved(host: str) -> RequestFailed:
    return RequestFailed(say("fetch.dns_failure", host=host), code="dns_failure")


def translated(error: httpx.TransportError | OSError, host: str) -> RequestFailed:
    causes = list(_causes(error))
    connecting = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | ssl.SSLCertVerificationError)
    for cause in causes:
        if isinstance(cause, socket.gaierror):
            return not_resolved(host)
        if connecting and isinstance(cause, ssl.SSLError):
            why = getattr(cause, "verify_message", None) or cause.reason or type(cause).__name__
            return RequestFailed(say("fetch.tls_failure", host=host, why=why.rstrip(".")), code="tls_failure")
    if not connecting:
        return RequestFailed(say("fetch.connection_lost", host=host), code="connection_lost")
    why = root_cause(error)
    return RequestFailed(say("fetch.connection_failed", host=host, why=why), code="connection_failed")


def root_cause(error: BaseException) -> str:
    *_, root = _causes(error)
    if isinstance(root, socket.gaierror | ssl.SSLError):
        return root.strerror or type(root).__name__
    return os.strerror(root.errno) if isinstance(root, OSError) and root.errno else type(root).__name__


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    if isinstance(error, BaseExceptionGroup):
        yield from _causes(error.exceptions[0])
    elif cause := error.__cause__ or error.__context__:
        yield from _causes(cause)
