"""Keeps a crash loop from costing the token, which Discord resets after 1,000 new sessions in a day."""

from adapters.port import State
from config.clock import Clock

SECONDS_PER_SESSION = 120
"""At most 720 a day."""
SESSIONS_AT_ONCE = 30
"""So that no ordinary restart waits."""

_PAID_OFF_AT = "discord.logins"
_CREDIT = SECONDS_PER_SESSION * (SESSIONS_AT_ONCE - 1)


class LoginAllowance:
    """A leaky bucket in one stored number: the time when the sessions so far will have been paid off."""

    def __init__(self, state: State, clock: Clock) -> None:
        self._state, self._clock = state, clock

    async def wait_needed(self) -> float:
        return max(0.0, await self._debt() - _CREDIT)

    async def spend(self) -> None:
        paid_off_at = self._clock.now().timestamp() + await self._debt() + SECONDS_PER_SESSION
        await self._state.set(_PAID_OFF_AT, str(paid_off_at))

    async def _debt(self) -> float:
        debt = float(await self._state.get(_PAID_OFF_AT) or 0) - self._clock.now().timestamp()
        # The ceiling is for a clock that was set back.
        return min(max(0.0, debt), _CREDIT + SECONDS_PER_SESSION)
