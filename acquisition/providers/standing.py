"""How a provider has been doing: stored for the monitor, and a rest while it is down."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from acquisition.providers.failures import ProviderFailed, ProviderResting
from config.clock import Clock
from config.phrases import Phrase, say
from storage import providers
from storage.database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class _Rest:
    until: float
    why: Phrase


class Standing:
    def __init__(self, name: str, database: Database, clock: Clock, rest_seconds: float) -> None:
        self.name = name
        self._database = database
        self._clock = clock
        self._rest_seconds = rest_seconds
        self._rest: _Rest | None = None

    def apart(self) -> "Standing":
        """For a trial, which neither heeds the provider's rest nor starts one."""
        return Standing(self.name, self._database, self._clock, self._rest_seconds)

    def heed_rest(self) -> None:
        if self._rest and (left := self._rest.until - self._clock.monotonic()) > 0:
            raise ProviderResting(say("providers.resting", count=math.ceil(left), why=self._rest.why))

    async def watching(self, call: Callable[[], Awaitable[T]]) -> T:
        try:
            result = await call()
        except ProviderFailed as failure:
            await self.note(failure)
            raise
        await self._database.write(providers.observe, self.name, None)
        return result

    async def note(self, failure: ProviderFailed) -> None:
        if failure.trouble:
            self._rest = _Rest(self._clock.monotonic() + self._rest_after(failure), failure.phrase)
            await self._database.write(providers.observe, self.name, failure.trouble, failure.phrase)

    def _rest_after(self, failure: ProviderFailed) -> float:
        if failure.trouble == "allowance_spent":  # another run may have some left, and asking is free
            return 0
        if failure.trouble == "rate_limited" and failure.wait:
            return failure.wait
        return max(self._rest_seconds, failure.wait or 0)
