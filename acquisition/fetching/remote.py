"""What the ladder needs of a hosted reader, and the asking of one as the end of a chain of stages."""

from dataclasses import dataclass
from typing import Protocol

import httpx

from acquisition.fetching.hops import Hop, Reply
from acquisition.transport.bodies import Body
from acquisition.transport.failures import RequestFailed
from config.phrases import Phrase, say, sentences
from storage.spending.model import Meter, OverBudget


@dataclass(frozen=True)
class RemotePage:
    content: str
    media_type: str = "text/markdown"
    status: int = 200
    """The site's own, where the reader tells it. A 429 or a 503 pauses the origin."""


@dataclass(frozen=True)
class RemoteFailure:
    code: str
    detail: Phrase


class RemoteReader(Protocol):
    @property
    def name(self) -> str: ...

    async def read(self, url: str, meter: Meter | None) -> RemotePage | RemoteFailure:
        """`meter` is None outside a run. May raise `OverBudget`, and nothing else."""


@dataclass(frozen=True)
class AskReader:
    reader: RemoteReader
    meter: Meter | None

    async def __call__(self, hop: Hop) -> Reply:
        if hop.trail.private:  # the name's address can have changed since the ladder looked
            raise RequestFailed(say("fetch.private_address", host=hop.host), code="private_address")
        try:
            page = await self.reader.read(str(hop.url), self.meter)
        except OverBudget as spent:
            page = RemoteFailure(spent.code, spent.phrase)
        if isinstance(page, RemoteFailure):
            why = sentences(say("fetch.reader_failed", reader=self.reader.name), page.detail)
            raise RequestFailed(why, code=page.code)
        content = page.content.encode(errors="replace")
        body = Body(content[: hop.size.page], clipped=len(content) > hop.size.page)
        headers = httpx.Headers({"Content-Type": f"{page.media_type}; charset=utf-8"})
        return Reply(hop.url, page.status, headers, body, backend=self.reader.name)
