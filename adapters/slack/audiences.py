"""Who can read a channel. Few payloads say, and asking must not hold up an acknowledgement."""

import asyncio
from dataclasses import dataclass

from adapters.slack.api import WebApi
from adapters.slack.failures import CallFailed
from adapters.slack.payloads import Audience
from config.clock import Clock

_PATIENCE_SECONDS = 1.0
_KEPT_SECONDS = 60  # a channel can be made private at any time


@dataclass(frozen=True)
class _Lookup:
    began: float
    answer: asyncio.Task[Audience]


class Audiences:
    """A burst in one channel shares one lookup and one deadline. A late answer serves the next event."""

    def __init__(self, api: WebApi, clock: Clock) -> None:
        self._api = api
        self._clock = clock
        self._lookups: dict[str, _Lookup] = {}

    async def of(self, channel: str) -> Audience:
        if channel.startswith("D"):
            return "direct"
        now = self._clock.monotonic()
        self._forget(before=now - _KEPT_SECONDS)
        if channel not in self._lookups:
            self._lookups[channel] = _Lookup(now, asyncio.create_task(ask_audience(self._api, channel)))
        lookup = self._lookups[channel]
        if not lookup.answer.done():
            await asyncio.wait([lookup.answer], timeout=max(0, lookup.began + _PATIENCE_SECONDS - now))
        return lookup.answer.result() if lookup.answer.done() and not lookup.answer.cancelled() else "private"

    def close(self) -> None:
        self._forget(before=float("inf"))

    def _forget(self, *, before: float) -> None:
        for channel in [channel for channel, lookup in self._lookups.items() if lookup.began < before]:
            self._lookups.pop(channel).answer.cancel()


async def ask_audience(api: WebApi, channel: str) -> Audience:
    try:
        info = (await api.call(lambda client: client.conversations_info(channel=channel)))["channel"]
    except CallFailed:
        return "private"
    return "public" if info.flag("is_private") is False and not info.flag("is_mpim") else "private"
