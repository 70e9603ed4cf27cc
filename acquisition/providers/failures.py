"""Why a provider gave nothing, told apart by what a person must do about it."""

from collections import Counter

from acquisition.extraction.sanitising import sanitise
from acquisition.transport.client import status_line
from config.errors import FootnotesError
from config.phrases import Phrase, say, sentences
from config.redaction import redact
from storage.providers import Trouble
from storage.spending.model import Used

NOTHING_REPORTED = Used()
UNANSWERED = Used(is_uncertain=True)
_LONGEST_WORDS = 300
_USUAL_TROUBLE: dict[int, Trouble] = {401: "auth_failed", 402: "payment_required", 429: "rate_limited"}


class ProviderFailed(FootnotesError):
    def __init__(
        self,
        why: Phrase,
        *,
        trouble: Trouble | None = "unavailable",
        wait: float | None = None,
        used: Used = NOTHING_REPORTED,
    ) -> None:
        """`trouble` is None when only this request is affected. `wait`: the seconds that it asked for."""
        super().__init__(why)
        self.trouble = trouble
        self.wait = wait
        self.used = used


class ProviderResting(ProviderFailed):
    pass


def trouble_of(status: int, *, harmless: tuple[int, ...]) -> Trouble | None:
    """`harmless` are the statuses by which this provider objects to one request only."""
    return None if status in harmless else _USUAL_TROUBLE.get(status, "unavailable")


def refusal(status: int, words: str, trouble: Trouble | None, *, variable: str) -> ProviderFailed:
    """An error of a provider that takes the key in `variable`: the cause, the mend and its own words."""
    why = say(f"providers.{trouble or 'declined'}", status=status_line(status), variable=variable)
    return ProviderFailed(quoting(why, words), trouble=trouble)


def quoting(why: Phrase, words: str) -> Phrase:
    line = " ".join(redact(sanitise(words[: 10 * _LONGEST_WORDS], Counter())).split())[:_LONGEST_WORDS]
    return sentences(why, say("providers.own_words", words=line)) if line else why


def unquoted(why: Phrase) -> Phrase:
    """Undoes `quoting`. A provider's words may repeat what it was asked, so only that run may keep them."""
    match why.values:
        case {"first": Phrase() as cause, "rest": Phrase(key="providers.own_words")}:
            return cause
    return why


def key_missing(name: str, variable: str) -> Phrase:
    return say("providers.key_missing", name=name, variable=variable)
