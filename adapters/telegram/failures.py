"""What a failed call means: above all, whether the message can have been posted."""

from collections.abc import Callable
from datetime import timedelta

import httpx
from telegram import error as sdk

from adapters import failures
from adapters.outbound import Moved, Refused, RetryLater, Uncertain
from adapters.telegram.wire import PLATFORM, address
from adapters.text import shortened
from config.errors import ConfigError, FootnotesError
from config.phrases import Phrase, say

Failure = RetryLater | Moved | Refused | Uncertain

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_LONGEST_DETAIL = 200
_UNNAMED_WAIT = 5

# Telegram has no error codes finer than the HTTP status, so a 400 is told apart by its description.
_GONE = ("message to edit not found", "message can't be edited", "message_id_invalid")
_BAD_TOPIC = ("thread not found", "topic_closed", "topic_deleted")
_BAD_CHAT = ("chat not found", "user not found", "peer_id_invalid", "chat_id is empty", "deactivated")
_NO_RIGHTS = ("rights", "chat_write_forbidden", "chat_restricted", "chat_admin_required", "channel_private")


class MalformedToken(ConfigError):
    def __init__(self) -> None:
        super().__init__(say("telegram.token_malformed"))


def classify(error: Exception, redact: Callable[[str], str]) -> Failure:
    detail = shortened(redact(str(error) or type(error).__name__), _LONGEST_DETAIL)
    match error:
        case MalformedToken():
            return Refused("credentials", error.phrase)
        case FootnotesError():
            return RetryLater(error.phrase)
        case sdk.InvalidToken():
            return Refused("credentials", say("telegram.token_refused"))
        case sdk.ChatMigrated():
            return Moved(address(error.new_chat_id))
        case sdk.RetryAfter(retry_after=wait):
            return failures.rate_limited(
                PLATFORM, wait.total_seconds() if isinstance(wait, timedelta) else wait
            )
        case sdk.Conflict():
            return RetryLater(say("telegram.conflict"))
        case sdk.Forbidden() if error.__cause__ is None:  # with a cause, it was a proxy's page and no JSON
            return Refused("destination", say("telegram.forbidden", detail=detail))
        case sdk.BadRequest():
            return _bad_request(detail)
    return _without_verdict(error.__cause__, detail)


def reason(failure: Failure) -> Phrase:
    return say("telegram.moved", new=str(failure.new)) if isinstance(failure, Moved) else failure.why


def is_unchanged(error: Exception) -> bool:
    return isinstance(error, sdk.BadRequest) and _says(error.message, "message is not modified")


def _bad_request(detail: str) -> Refused:
    if _says(detail, *_GONE):
        return Refused("gone", say("telegram.message_gone"))
    if _says(detail, *_BAD_TOPIC):
        return Refused("destination", say("telegram.bad_topic"))
    if _says(detail, *_BAD_CHAT):
        return Refused("destination", say("telegram.bad_chat"))
    if _says(detail, *_NO_RIGHTS):
        return Refused("destination", say("telegram.no_rights"))
    return Refused("content", say("telegram.refused", detail=detail))


def _without_verdict(cause: BaseException | None, detail: str) -> Failure:
    if isinstance(cause, _NEVER_LEFT):
        return failures.could_not_connect(PLATFORM)
    if isinstance(cause, httpx.TimeoutException):
        return failures.timed_out(PLATFORM)
    if isinstance(cause, httpx.TransportError):
        return failures.connection_lost(PLATFORM)
    # The SDK has no class for these two statuses, and starts its message with their names.
    if detail.startswith("Too Many Requests"):
        return failures.rate_limited(PLATFORM, _UNNAMED_WAIT)
    if detail.startswith(("Request Entity Too Large", "Content Too Large")):
        return Refused("content", say("telegram.too_large"))
    return failures.unclear_answer(PLATFORM, detail)


def _says(description: str, *words: str) -> bool:
    return any(each in description.lower() for each in words)
