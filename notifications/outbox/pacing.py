"""Keeps one platform's requests as far apart as its adapter asks."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from adapters.outbound import Pace
from config.addresses import Address
from config.clock import Clock
from notifications.outbox.carrier import Carrier

MINUTE = 60


class _Turnstile:
    """Keeps the gaps that hold across all of a platform's chats."""

    def __init__(self, pace: Pace, clock: Clock) -> None:
        self._pace = pace
        self._clock = clock
        self._opens_at = self._opens_for_edits_at = float("-inf")

    def wait(self, *, is_edit: bool) -> float:
        opens_at = max(self._opens_at, self._opens_for_edits_at) if is_edit else self._opens_at
        return opens_at - self._clock.monotonic()

    def turn(self, *, is_edit: bool) -> None:
        now = self._clock.monotonic()
        self._opens_at = now + self._pace.overall
        if is_edit:
            self._opens_for_edits_at = now + self._pace.between_edits


class Pacer:
    """The platform-wide gaps are kept twice. Jobs are admitted that far apart, so that few attempts
    stand committed and unsent, and requests leave that far apart, since a commit can bunch them."""

    def __init__(self, adapter: Carrier, clock: Clock) -> None:
        self._adapter = adapter
        self._clock = clock
        self._admission = _Turnstile(adapter.pace, clock)
        self._departure = _Turnstile(adapter.pace, clock)
        self._answered: dict[Address, list[float]] = {}

    def wait_before(self, to: Address, *, is_edit: bool) -> float:
        for_the_chat = self._chat_free_at(to, is_edit=is_edit) - self._clock.monotonic()
        return max(for_the_chat, self._admission.wait(is_edit=is_edit))

    def admit(self, *, is_edit: bool) -> None:
        self._admission.turn(is_edit=is_edit)

    @asynccontextmanager
    async def request(self, to: Address, *, is_edit: bool = False) -> AsyncIterator[None]:
        while (wait := self._departure.wait(is_edit=is_edit)) > 0:
            await self._clock.sleep(wait)
        self._departure.turn(is_edit=is_edit)
        try:
            yield
        finally:
            self._note_answer(to.whole_chat)

    def _chat_free_at(self, to: Address, *, is_edit: bool) -> float:
        pace, answered = self._adapter.pace, self._answered.get(to.whole_chat)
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
