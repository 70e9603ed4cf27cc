"""What a failed request means: whether it may have posted, and how to mend it."""

import aiohttp
import discord

from adapters import failures
from adapters.discord.transport import UNNAMED_WAIT
from adapters.failures import repeatable
from adapters.outbound import Refused, RetryLater, Uncertain
from config.phrases import say
from config.redaction import redact

Failure = RetryLater | Refused | Uncertain

ALREADY_ACKNOWLEDGED = 40060
INVALID_BODY = 50035
NO_HISTORY_FOR_REPLY = 160002
THREAD_EXISTS = 160004

_SLOW_DOWN = (20016, 20028, 20029, 30046, 40062)
_GONE = (10008, 50005, 50083)
_CONTENT = (40005, 50006, INVALID_BODY, 50045, 50046, 200000, 200001, 240000)
_DESTINATION = {
    10003: "discord.no_channel",
    10013: "discord.no_user",
    50001: "discord.no_access",
    50007: "discord.no_direct_messages",
    50008: "discord.not_a_text_channel",
    50013: "discord.no_permission",
    50033: "discord.no_user",
    50278: "discord.no_direct_messages",
    NO_HISTORY_FOR_REPLY: "discord.no_permission",
    160005: "discord.thread_locked",
}


def classify(error: Exception) -> Failure:
    """For a request that creates something. Whatever is not understood is uncertain."""
    match error:
        case discord.RateLimited():
            return failures.rate_limited("discord", error.retry_after)
        case discord.HTTPException() if 400 <= error.status < 500:
            return _refusal(error)
        case (
            aiohttp.ClientConnectorError() | aiohttp.ConnectionTimeoutError() | aiohttp.ClientHttpProxyError()
        ):
            return failures.could_not_connect("discord")
        case TimeoutError():
            return failures.timed_out("discord")
        case aiohttp.ClientConnectionError() | aiohttp.ClientPayloadError():
            return failures.connection_lost("discord")
    return failures.unclear_answer("discord", _detail(error))


def classify_repeatable(error: Exception) -> RetryLater | Refused:
    """For a request that does no harm when it is made twice."""
    return repeatable(classify(error))


def code_of(error: Exception) -> int | None:
    return error.code if isinstance(error, discord.HTTPException) else None


def is_bad_token(failure: object) -> bool:
    return isinstance(failure, Refused) and failure.cause == "credentials"


def is_bad_destination(failure: object) -> bool:
    return isinstance(failure, Refused) and failure.cause == "destination"


def _refusal(error: discord.HTTPException) -> Failure:
    if error.status == 401:
        return Refused("credentials", say("discord.bad_token"))
    if error.code in _SLOW_DOWN:
        return failures.rate_limited("discord", UNNAMED_WAIT)
    if error.code in _DESTINATION:
        return Refused("destination", say(_DESTINATION[error.code]))
    if error.code in _GONE:
        return Refused("gone", say("discord.message_gone"))
    if error.code in _CONTENT or error.status == 413:
        return Refused("content", say("discord.bad_content", detail=_detail(error)))
    if error.code and error.status in (403, 404):
        return Refused("destination", say("discord.refused", detail=_detail(error)))
    return failures.unclear_answer("discord", _detail(error))


def _detail(error: Exception) -> str:
    return redact(" ".join(str(error).split()))[:300] or type(error).__name__
