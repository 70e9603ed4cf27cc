"""What a search provider is, and what all of them share."""

import re
from abc import ABC, abstractmethod
from base64 import b64encode
from dataclasses import dataclass
from functools import partial

import httpx

from acquisition.outcomes import Hit
from acquisition.providers.calling import Answer, Caller, Shape, endpoint
from acquisition.providers.failures import NOTHING_REPORTED, ProviderFailed, quoting, trouble_of
from acquisition.transport.client import status_line
from config.phrases import Phrase, say
from storage.spending.model import Used


@dataclass(frozen=True)
class Query:
    text: str
    site: str | None = None
    language: str | None = None
    category: str | None = None
    """Of arXiv, such as `cs.CL` or `cs`. Other providers pass it over."""

    def for_an_engine(self, longest: int) -> str:
        """The words and the site. To an engine `!w`, `:fr` and `<3` are commands, and `-O2` excludes."""
        words = " ".join(re.sub(r"(?<!\S)[!:<\\-]+|!+(?!\S)", "", self.text).split())
        scope = f" site:{self.site}" if self.site else ""
        return clipped(words, longest - len(scope)) + scope


@dataclass(frozen=True)
class Results:
    hits: tuple[Hit, ...]
    warning: Phrase | None = None
    used: Used = NOTHING_REPORTED


class Provider(ABC):
    at_once = 2
    """Queries that it takes side by side without turning us away."""
    gap_seconds = 0.0
    """The least time between the starts of two queries."""
    drops_words = False
    """It is known to answer for the first word of a query alone."""
    is_paid = False

    def covers(self, site: str) -> bool:
        return True

    @abstractmethod
    async def ask(self, query: Query) -> Results:
        """Raises `ProviderFailed` for anything but hits or a plain statement that there are none."""


class HttpProvider(Provider):
    """Two pure functions. The caller owns the connection and the limits."""

    def __init__(self, url: str, caller: Caller) -> None:
        self.url = url
        self.caller = caller

    async def ask(self, query: Query) -> Results:
        return await self.caller.call(self.request(query), partial(self.results, query))

    @abstractmethod
    def request(self, query: Query) -> httpx.Request: ...

    @abstractmethod
    def results(self, query: Query, answer: Answer) -> Results: ...


def request_to(
    base: str, path: str, *, params: dict[str, str] | None = None, form: dict[str, str] | None = None
) -> httpx.Request:
    """The base may hold a password for a reverse proxy."""
    url = endpoint(base, path)
    headers = {"Accept-Language": "en,*;q=0.5"}
    if url.userinfo:
        headers["Authorization"] = f"Basic {b64encode(f'{url.username}:{url.password}'.encode()).decode()}"
    return httpx.Request("POST" if form else "GET", url, params=params, data=form, headers=headers)


def require_success(answer: Answer, own_words: str = "") -> None:
    if answer.status != httpx.codes.OK:
        key = "search.redirected" if httpx.codes.is_redirect(answer.status) else "search.http_error"
        why = quoting(say(key, status=status_line(answer.status)), own_words)
        raise ProviderFailed(why, trouble=trouble_of(answer.status, harmless=(400, 414)))


def parsed(shape: type[Shape], answer: Answer) -> Shape:
    if (value := answer.read_as(shape)) is None:
        require_success(answer)
        raise ProviderFailed(say("search.not_understood"))
    return value


def clipped(text: str, longest: int) -> str:
    """Cut between words, where there are several."""
    return text if len(text) <= longest else text[: longest + 1].rsplit(" ", 1)[0][:longest]
