"""Keeps one platform's requests as far apart as its adapter asks."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from adapters.port import Adapter
from config.addresses import Address
from config.clock import Clock
from notifications.outbox.threads import chat_of

MINUTE = 60


class _Spacing:
    """Hands out moments that are at least `gap` seconds apart."""

    def __init__(self, gap: float) -> None:
        self._gap = gap
        self.free_at = float("-inf")

    def take(self, earliest: float) -> float:
        moment = max(earliest, self.free_at)
        self.free_at = moment + self._gap
        return moment


class Pacer:
    """The platform-wide gaps are kept twice. Jobs are admitted that far apart, so that few attempts
    stand committed and unsent, and requests leave that far apart, since a commit can bunch them."""

    def __init__(self, adapter: Adapter, clock: Clock) -> None:
        self._adapter = adapter
        self._clock = clock
        pace = adapter.pace
        self._admitted, self._admitted_edits = _Spacing(pace.overall), _Spacing(pace.between_edits)
        self._leaving, self._leaving_edits = _Spacing(pace.overall), _Spacing(pace.between_edits)
        self._answered: dict[Address, list[float]] = {}

    def wait_before(self, to: Address, *, is_edit: bool) -> float:
        moments = [self._admitted.free_at, self._chat_free_at(to, is_edit=is_edit)]
        if is_edit:
            moments.append(self._admitted_edits.free_at)
        return max(moments) - self._clock.monotonic()

    def admit(self, *, is_edit: bool) -> None:
        self._admitted.take(self._clock.monotonic())
        if is_edit:
            self._admitted_edits.take(self._clock.monotonic())

    @asynccontextmanager
    async def request(self, to: Address, *, is_edit: bool = False) -> AsyncIterator[None]:
        for spacing in (self._leaving_edits, self._leaving) if is_edit else (self._leaving,):
            now = self._clock.monotonic()
            await self._clock.sleep(spacing.take(now) - now)
        try:
            yield
        finally:
            self._note_answer(chat_of(to))

    def _chat_free_at(self, to: Address, *, is_edit: bool) -> float:
        pace, answered = self._adapter.pace, self._answered.get(chat_of(to))
        if not answered:
            return float("-inf")
        moments = [answered[-1] + pace.in_chat]
        if pace.in_group and self._adapter.is_group(to):
            allowance = max(1, int(MINUTE / pace.in_group))
            if len(answered) >= allowance:
                moments.append(answered[-allowance] + MINUTE)
            if is_edit:  # they get half of the minute's allowance, so a result never waits for them
                moments.append(answered[-1] + 2 * pace.in_group)
        return max(moments)

    def _note_answer(self, chat: Address) -> None:
        """Counted from the answer, a gap holds however long the request took to arrive."""
        now = self._clock.monotonic()
        recent = [moment for moment in self._answered.pop(chat, ()) if moment > now - MINUTE]
        self._answered[chat] = [*recent, now]
        while self._answered[idlest := next(iter(self._answered))][-1] < now - MINUTE:
            del self._answered[idlest]
