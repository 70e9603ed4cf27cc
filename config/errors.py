"""The root of our exceptions. Code branches on the type or the code; people read the phrase."""

from config.phrases import Phrase


class FootnotesError(Exception):
    code = "failed"

    def __init__(self, phrase: Phrase, *, code: str | None = None) -> None:
        super().__init__(phrase)
        self.phrase = phrase
        self.code = code or self.code


class Invalid(FootnotesError, ValueError):
    """A wrong call or value. Raise it in a pydantic validator too: its phrase reaches the user."""

    code = "invalid"


class ConfigError(Invalid):
    code = "configuration"


class NotFound(FootnotesError):
    code = "not_found"


class Forbidden(FootnotesError):
    code = "forbidden"


class Conflict(FootnotesError):
    """The request is well formed, and the thing that it names is in the wrong state for it."""

    code = "conflict"
