"""One request to a provider's HTTP API, within limits of time and size."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

import httpx
from pydantic import BaseModel, Field, ValidationError

from acquisition.providers.failures import NOTHING_REPORTED, UNANSWERED, ProviderFailed
from acquisition.transport.bodies import SizeLimit, read_body
from acquisition.transport.client import Client
from acquisition.transport.failures import RequestFailed, TimeLimit
from acquisition.transport.retry_after import retry_after
from config.clock import Clock
from config.phrases import Phrase, say, sentences
from config.redaction import MASK
from config.sizes import MEGABYTE

T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)
Amount = Annotated[float, Field(allow_inf_nan=False)]

_NEVER_LEFT = ("dns_failure", "connection_failed", "tls_failure")
_SHORTEST_KEY = 8


@dataclass(frozen=True)
class Answer:
    status: int
    content: bytes
    headers: httpx.Headers

    def read_as(self, shape: type[Shape]) -> Shape | None:
        try:
            return shape.model_validate_json(self.content)
        except ValidationError:
            return None


@dataclass(frozen=True)
class Caller:
    """There is no address guard: providers are the operator's choice, and cannot redirect us."""

    client: Client
    clock: Clock
    time: TimeLimit
    address_setting: str
    key: str | None = None
    most_bytes: int = 2 * MEGABYTE

    async def call(self, request: httpx.Request, read: Callable[[Answer], T]) -> T:
        """Raises `ProviderFailed`, as `read` may."""
        answer = await self._answer(request)
        try:
            return await asyncio.to_thread(read, answer)
        except ProviderFailed as failure:
            failure.wait = retry_after(answer.headers, self.clock.now()) or failure.wait
            raise

    async def _answer(self, request: httpx.Request) -> Answer:
        where = say("providers.address_is_set", setting=self.address_setting)
        try:
            async with self.client.send(request, self.time) as response:
                body = await read_body(response, SizeLimit(self.most_bytes))
        except RequestFailed as failure:
            used = NOTHING_REPORTED if failure.code in _NEVER_LEFT else UNANSWERED
            raise ProviderFailed(sentences(failure.phrase, where), used=used) from failure
        if body.clipped:
            raise ProviderFailed(too_large(self.most_bytes), trouble=None)
        return Answer(response.status_code, self._without_the_key(body.content), response.headers)

    def _without_the_key(self, content: bytes) -> bytes:
        """Some providers repeat a key that they refuse."""
        key = self.key or ""
        return content.replace(key.encode(), MASK.encode()) if len(key) >= _SHORTEST_KEY else content


def too_large(most_bytes: int) -> Phrase:
    return say("providers.too_large", megabytes=most_bytes / MEGABYTE)


def endpoint(base: str, path: str) -> httpx.URL:
    """The base may have been copied with the path, or the start of it, already on it."""
    url, steps = httpx.URL(base), path.rstrip("/").split("/")
    root = url.path.rstrip("/")
    starts = ("/".join(steps[:count]) for count in range(len(steps), 0, -1))
    return url.copy_with(path=root.removesuffix(next(filter(root.endswith, starts))) + path, query=None)


def bearer(key: str | None) -> dict[str, str]:
    return {"Accept": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
