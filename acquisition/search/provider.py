"""What a search provider is, and what all of them share."""

import re
from base64 import b64encode
from dataclasses import dataclass
from typing import Protocol, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from acquisition.outcomes import Hit
from acquisition.transport.client import status_line
from config.errors import FootnotesError
from config.phrases import Phrase, say
from config.settings.web import ProviderName

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Query:
    text: str
    site: str | None = None
    language: str | None = None

    def for_an_engine(self, longest: int) -> str:
        """The words and the site. To an engine `!w`, `:fr` and `<3` are commands, and `-O2` excludes."""
        words = " ".join(re.sub(r"(?<!\S)[!:<\\-]+|!+(?!\S)", "", self.text).split())
        scope = f" site:{self.site}" if self.site else ""
        return clipped(words, longest - len(scope)) + scope


@dataclass(frozen=True)
class Answer:
    status: int
    content: bytes


@dataclass(frozen=True)
class Results:
    hits: tuple[Hit, ...]
    warning: Phrase | None = None


class ProviderFailed(FootnotesError):
    def __init__(self, why: Phrase, *, down: bool = True, wait: float | None = None) -> None:
        """`down`: the next query would fail too. `wait`: the seconds that the provider asked for."""
        super().__init__(why)
        self.down = down
        self.wait = wait


class Provider(Protocol):
    """Two pure functions. The searcher owns the connection, the deadlines and the resting."""

    name: ProviderName
    at_once: int
    """Queries that it takes side by side without turning us away."""
    drops_words: bool
    """It is known to answer for the first word of a query alone."""

    def covers(self, site: str) -> bool: ...

    def request(self, query: Query) -> httpx.Request: ...

    def results(self, query: Query, answer: Answer) -> Results:
        """Raises `ProviderFailed` for anything but hits or a plain statement that there are none."""


def request_to(
    base: str, path: str, *, params: dict[str, str] | None = None, form: dict[str, str] | None = None
) -> httpx.Request:
    """The base may have been copied with the path on it, and may hold a password for a reverse proxy."""
    url = httpx.URL(base)
    headers = {"Accept-Language": "en,*;q=0.5"}
    if url.userinfo:
        headers["Authorization"] = f"Basic {b64encode(f'{url.username}:{url.password}'.encode()).decode()}"
    url = url.copy_with(path=url.path.rstrip("/").removesuffix(path.rstrip("/")) + path, query=None)
    return httpx.Request("POST" if form else "GET", url, params=params, data=form, headers=headers)


def require_success(answer: Answer, own_words: str = "") -> None:
    if answer.status != httpx.codes.OK:
        status = status_line(answer.status) + (f": {clipped(own_words, 200)}" if own_words else "")
        key = "search.redirected" if httpx.codes.is_redirect(answer.status) else "search.http_error"
        raise ProviderFailed(say(key, status=status), down=answer.status not in (400, 414))


def parsed(shape: type[Shape], answer: Answer) -> Shape:
    try:
        return shape.model_validate_json(answer.content)
    except ValidationError:
        require_success(answer)
        raise ProviderFailed(say("search.not_understood")) from None


def clipped(text: str, longest: int) -> str:
    """Cut between words, where there are several."""
    return text if len(text) <= longest else text[: longest + 1].rsplit(" ", 1)[0][:longest]
