"""Firecrawl's scrape API, version 2."""

import re
from dataclasses import dataclass

import httpx
from pydantic import BaseModel, Field

from acquisition.providers.calling import Amount, Answer, Caller, bearer, endpoint
from acquisition.providers.failures import ProviderFailed, refusal, trouble_of
from acquisition.readers.service import Reading, titled
from config.phrases import say
from storage.spending.model import Used

VARIABLE = "FIRECRAWL_API_KEY"


class _Metadata(BaseModel):
    status: int = Field(200, alias="statusCode")
    credits: Amount | None = Field(None, alias="creditsUsed")
    url: str | None = None
    title: str | list[str] | None = None


class Scraped(BaseModel):
    markdown: str | None = None
    metadata: _Metadata = _Metadata()

    def reading(self) -> Reading:
        about = self.metadata
        markdown = titled(self.markdown or "", about.title if isinstance(about.title, str) else None)
        return Reading(markdown, about.status, about.url, Used(credits=about.credits))


class _Reply(BaseModel):
    data: Scraped


class _Error(BaseModel):
    error: str = ""
    code: str | None = None


@dataclass(frozen=True)
class Firecrawl:
    url: str
    caller: Caller
    is_paid = True

    async def read(self, url: str) -> Reading:
        # By its defaults, a copy may be two days old, any certificate passes, and a proxy costs 4 credits.
        order = {
            "url": url,
            "formats": ["markdown"],
            "timeout": int(self.caller.time.seconds * 900),
            "maxAge": 0,
            "storeInCache": False,
            "skipTlsVerification": False,
            "proxy": "basic",
        }
        scrape = endpoint(self.url, "/v2/scrape")
        request = httpx.Request("POST", scrape, json=order, headers=bearer(self.caller.key))
        return await self.caller.call(request, _reading)


def _reading(answer: Answer) -> Reading:
    if answer.status == httpx.codes.OK and (reply := answer.read_as(_Reply)):
        return reply.data.reading()
    raise failure_in(answer)


def failure_in(answer: Answer) -> ProviderFailed:
    error = answer.read_as(_Error) or _Error()
    if answer.status == httpx.codes.OK and not error.error:
        return ProviderFailed(say("providers.not_understood", setting="providers.firecrawl_url"))
    # 403 is a site that it will not read, and a site that fails can come back as its own 500.
    is_the_sites = (error.code or "").startswith("SCRAPE_")
    trouble = trouble_of(answer.status, harmless=(200, 400, 403, 408, *([500] if is_the_sites else [])))
    failure = refusal(answer.status, error.error, trouble, variable=VARIABLE)
    if wait := re.search(r"retry after (\d{1,4})s", error.error):
        failure.wait = float(wait[1])
    return failure
