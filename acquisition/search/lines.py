"""Our line to one provider: its pace, its allowance, and a rest while it is down."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

from acquisition.paid.allowance import Allowance, Order
from acquisition.providers.failures import ProviderFailed
from acquisition.providers.standing import Standing
from acquisition.search.hits import MOST_HITS, cleaned
from acquisition.search.provider import Provider, Query, Results
from acquisition.turnstiles import TurnLost, Turnstile
from config.clock import Clock
from config.phrases import say
from storage.spending.model import Meter


class Line:
    def __init__(
        self, provider: Provider, standing: Standing, turnstile: Turnstile, allowance: Allowance, clock: Clock
    ) -> None:
        self.provider = provider
        self._standing = standing
        self._allowance = allowance
        self._clock = clock
        self._turnstile = turnstile
        self._in_order = asyncio.Lock()

    async def ask(self, query: Query, meter: Meter | None = None, *, is_trial: bool = False) -> Results:
        """Raises `ProviderFailed`."""
        standing = self._standing.apart() if is_trial else self._standing
        for _ in range(1 if self.provider.is_paid else 2):  # a lost turn says nothing about the provider
            with suppress(TurnLost):
                return await self._in_turn(query, standing, meter)
        raise ProviderFailed(say("turns.lost", name=standing.name), trouble=None)

    async def _in_turn(self, query: Query, standing: Standing, meter: Meter | None) -> Results:
        async with self._turnstile.turn():
            await standing.heed_rest()
            await self._keep_pace()
            call = partial(self._cleaned_results, query)
            if not self.provider.is_paid:
                return await standing.watching(call)
            order = Order("search", f"{query.site} {query.language} {query.text}", Results, call)
            return await self._allowance.spend(standing, order, meter)

    async def _keep_pace(self) -> None:
        if gap := self.provider.gap_seconds:
            async with self._in_order:
                while wait := await self._turnstile.book_start(gap):
                    await self._clock.sleep(wait)

    async def _cleaned_results(self, query: Query) -> Results:
        results = await self.provider.ask(query)
        hits = await asyncio.to_thread(lambda: tuple(cleaned(results.hits[:MOST_HITS])))
        if results.hits and not hits:
            raise ProviderFailed(say("search.not_understood"), trouble=None, used=results.used)
        return replace(results, hits=hits)
