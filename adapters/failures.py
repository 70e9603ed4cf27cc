"""The failures that read the same on every platform. `platform` is its key, such as `slack`."""

from typing import TypeVar

from adapters.outbound import RetryLater, Uncertain
from config.phrases import Phrase, say
from config.redaction import redact

_LONGEST_DETAIL = 200

T = TypeVar("T")


def could_not_connect(platform: str) -> RetryLater:
    return RetryLater(say("adapter.could_not_connect", platform=platform.title(), key=f"{platform}.api_url"))


def rate_limited(platform: str, after: float) -> RetryLater:
    return RetryLater(say("adapter.rate_limited", platform=platform.title()), after)


def timed_out(platform: str) -> Uncertain:
    return Uncertain(say("adapter.timed_out", platform=platform.title()))


def connection_lost(platform: str) -> Uncertain:
    return Uncertain(say("adapter.connection_lost", platform=platform.title()))


def unclear_answer(platform: str, detail: object) -> Uncertain:
    """A server error, a body that is no JSON, or anything unforeseen."""
    shown = " ".join(redact(str(detail)).split())[:_LONGEST_DETAIL]
    return Uncertain(say("adapter.unclear_answer", platform=platform.title(), detail=shown))


def repeatable(result: T | Uncertain) -> T | RetryLater:
    """The result of a request that does no harm when it is made twice, such as an edit."""
    return RetryLater(result.why) if isinstance(result, Uncertain) else result


def not_stored() -> Phrase:
    """For the sender, where the platform can tell them without counting the event as handled."""
    return say("adapter.not_stored")
