"""What every adapter keeps about its line to the platform: its condition, and how long to wait."""

import asyncio
import random
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import structlog

from adapters.outbound import Refused, RetryLater, SendResult, Uncertain
from adapters.port import Condition, Health, Host, Work
from config.phrases import Phrase

REQUEST_TIMEOUT = 30.0
"""Seconds. It is long because each expiry leaves a send uncertain."""

log = structlog.get_logger()


def proxy_for(url: str) -> str | None:
    """From the environment. aiohttp's own switch for that would also put `.netrc` in our token's place."""
    parts = urlsplit(url)
    return None if proxy_bypass(parts.hostname or "") else getproxies().get(parts.scheme)


class Conditions:
    """Inbound and outbound health, kept apart. Each change is logged once."""

    def __init__(self, platform: str) -> None:
        self._platform = platform
        self._now = {"inbound": Condition("starting"), "outbound": Condition("starting")}

    def health(self) -> Health:
        return Health(**self._now)

    def up(self, *sides: Literal["inbound", "outbound"]) -> None:
        for side in sides:
            if self._now[side].state != "up":
                log.info("platform is up", platform=self._platform, side=side)
            self._now[side] = Condition("up")

    def down(self, *sides: Literal["inbound", "outbound"], why: Phrase) -> None:
        for side in sides:
            if self._now[side].why != why:
                log.error("platform is down", platform=self._platform, side=side, why=str(why))
            self._now[side] = Condition("down", why)

    async def hold_the_line(self, host: Host, listen: Work) -> None:
        """A platform takes one listener, which is the leading gateway's."""

        async def term() -> None:
            self._replace_inbound("standby", Condition("starting"))
            try:
                await listen()
            except asyncio.CancelledError:
                self._now["inbound"] = Condition("standby")
                raise

        self._replace_inbound("starting", Condition("standby"))
        await host.while_leading(term)

    def _replace_inbound(self, state: str, by: Condition) -> None:
        if self._now["inbound"].state == state:
            self._now["inbound"] = by

    def observe(self, result: SendResult) -> SendResult:
        """Learn from an attempt. A named wait or one closed chat shows a platform that works."""
        match result:
            case Uncertain(why) | RetryLater(why, None) | Refused("credentials", why):
                self.down("outbound", why=why)
            case _:
                self.up("outbound")
        return result


@dataclass
class Backoff:
    """Waits that double with each failure, spread so that many gateways do not return at once."""

    first: float = 1
    longest: float = 60
    failures: int = 0

    def next_wait(self) -> float:
        wait = min(self.longest, self.first * 2.0 ** min(self.failures, 32))
        self.failures += 1
        return wait * random.uniform(0.8, 1)

    def reset(self) -> None:
        self.failures = 0
