"""How a provider has been doing: stored for the monitor, and a rest while it is down."""

import math
from collections.abc import Awaitable, Callable
from typing import TypeVar

from acquisition.providers.failures import ProviderFailed, ProviderResting, unquoted
from acquisition.providers.rests import OwnRests, Rest, SharedRests
from config.clock import Clock
from config.phrases import say
from storage import providers
from storage.database import Database

T = TypeVar("T")


class Standing:
    def __init__(self, name: str, database: Database, clock: Clock, rest_seconds: float) -> None:
        self.name = name
        self._database = database
        self._clock = clock
        self._rest_seconds = rest_seconds
        self._rests = SharedRests(name, database) if database.is_shared else OwnRests(clock)

    def apart(self) -> "Standing":
        """For a trial, which neither heeds the provider's rest nor starts one."""
        trial = Standing(self.name, self._database, self._clock, self._rest_seconds)
        trial._rests = OwnRests(self._clock)
        return trial

    async def heed_rest(self) -> None:
        if rest := await self._rests.left():
            raise ProviderResting(say("providers.resting", count=math.ceil(rest.seconds), why=rest.why))

    async def watching(self, call: Callable[[], Awaitable[T]]) -> T:
        try:
            result = await call()
        except ProviderFailed as failure:
            await self.note(failure)
            raise
        await providers.note_success(self._database, self.name)
        return result

    async def note(self, failure: ProviderFailed) -> None:
        if failure.trouble:
            why = unquoted(failure.phrase)
            await self._rests.begin(Rest(self._rest_after(failure), why))
            await self._database.write(providers.observe, self.name, failure.trouble, why)

    def _rest_after(self, failure: ProviderFailed) -> float:
        if failure.trouble == "allowance_spent":  # another run may have some left, and asking is free
            return 0
        if failure.trouble == "rate_limited" and failure.wait:
            return failure.wait
        return max(self._rest_seconds, failure.wait or 0)
