"""Jina Reader, which also reads a few pages a minute without a key."""

import re
from dataclasses import dataclass

import httpx
from pydantic import BaseModel, Field

from acquisition.providers.calling import Answer, Caller, bearer
from acquisition.providers.failures import ProviderFailed, quoting, refusal, trouble_of
from acquisition.readers.service import Reading, titled
from config.phrases import say
from storage.spending.model import Used

VARIABLE = "JINA_API_KEY"


class _Usage(BaseModel):
    tokens: int | None = Field(None, ge=0, lt=2**31)


class _Page(BaseModel):
    content: str = ""
    title: str | None = None
    url: str | None = None
    warning: str | None = None
    usage: _Usage | None = None


class _Reply(BaseModel):
    data: _Page


class _Error(BaseModel):
    message: str


@dataclass(frozen=True)
class Jina:
    url: str
    caller: Caller
    is_paid = True

    async def read(self, url: str) -> Reading:
        headers = bearer(self.caller.key) | {"X-No-Cache": "true", "X-Retain-Images": "none"}
        request = httpx.Request("GET", f"{self.url.rstrip('/')}/{url}", headers=headers)
        return await self.caller.call(request, _reading)


def _reading(answer: Answer) -> Reading:
    if answer.status != httpx.codes.OK:
        error = answer.read_as(_Error)
        trouble = trouble_of(answer.status, harmless=(400, 409, 413, 422, 451))
        raise refusal(answer.status, error.message if error else "", trouble, variable=VARIABLE)
    if not (reply := answer.read_as(_Reply)):
        raise ProviderFailed(say("providers.not_understood", setting="providers.jina_url"))
    page, warning = reply.data, reply.data.warning or ""
    used = Used(output_tokens=page.usage.tokens if page.usage else None)
    # Only the warning tells of the site's error, or of a challenge in the page's place.
    status = re.search(r"returned error (\d{3})", warning)
    if not status and "captcha" in warning.lower():
        raise ProviderFailed(quoting(say("providers.challenged"), warning), trouble=None, used=used)
    return Reading(titled(page.content, page.title), int(status[1]) if status else 200, page.url, used)
