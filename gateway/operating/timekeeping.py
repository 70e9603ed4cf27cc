"""Notices that the machine's clock was set, and keeps what cannot be undone from trusting it."""

from collections.abc import Awaitable, Callable

from config.clock import Clock
from config.durations import duration
from config.errors import FootnotesError
from config.phrases import say

LEAST_JUMP_SECONDS = 30
DISTRUST_SECONDS = 3600

Chore = Callable[[], Awaitable[None]]


class Timekeeper:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._offset = self._offset_now()
        self._trusted_from = clock.monotonic()
        self._unreported_jump: float | None = None

    async def check(self) -> None:
        """A duty of the monitor, which fails once for a jump."""
        self._look()
        jump, self._unreported_jump = self._unreported_jump, None
        if jump is not None:
            way = "ahead" if jump > 0 else "back"
            raise FootnotesError(say(f"operating.clock_jumped_{way}", time=duration(abs(jump))))

    def when_steady(self, chore: Chore) -> Chore:
        """For a chore that expires or deletes by the date. It rests after a jump, which may be a mistake."""

        async def guarded() -> None:
            self._look()
            if self._clock.monotonic() >= self._trusted_from:
                await chore()

        return guarded

    def _look(self) -> None:
        before, self._offset = self._offset, self._offset_now()
        if abs(self._offset - before) >= LEAST_JUMP_SECONDS:
            self._unreported_jump = self._offset - before
            self._trusted_from = self._clock.monotonic() + DISTRUST_SECONDS

    def _offset_now(self) -> float:
        return self._clock.now().timestamp() - self._clock.monotonic()
