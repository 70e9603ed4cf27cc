"""Why a request gave nothing. These stay inside the package: callers get an outcome."""

import os
import socket
import ssl
from collections.abc import Iterator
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


def not_resolved(host: str) -> RequestFailed:
    return RequestFailed(say("fetch.dns_failure", host=host), code="dns_failure")


def translated(error: httpx.TransportError | OSError, host: str) -> RequestFailed:
    causes = list(_causes(error))
    root = causes[-1]
    connecting = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | ssl.SSLCertVerificationError)
    for cause in causes:
        if isinstance(cause, socket.gaierror):
            return not_resolved(host)
        if connecting and isinstance(cause, ssl.SSLError):
            why = getattr(cause, "verify_message", None) or cause.reason or type(cause).__name__
            return RequestFailed(say("fetch.tls_failure", host=host, why=why.rstrip(".")), code="tls_failure")
    if not connecting:
        return RequestFailed(say("fetch.connection_lost", host=host), code="connection_lost")
    why = os.strerror(root.errno) if isinstance(root, OSError) and root.errno else type(root).__name__
    return RequestFailed(say("fetch.connection_failed", host=host, why=why), code="connection_failed")


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    if isinstance(error, BaseExceptionGroup):
        yield from _causes(error.exceptions[0])
    elif cause := error.__cause__ or error.__context__:
        yield from _causes(cause)
