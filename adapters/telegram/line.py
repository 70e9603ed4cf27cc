"""What the listening side shares: the API, its health, and the waits between tries."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from adapters.connection import Backoff, Conditions
from adapters.outbound import Refused, RetryLater
from adapters.telegram.api import Api
from adapters.telegram.failures import reason
from adapters.telegram.tasks import Tasks
from adapters.telegram.wire import PLATFORM
from config.clock import Clock

# A refused token is asked about again, but rarely: a proxy's passing 404 looks just the same.
_AFTER_REFUSAL = 300

T = TypeVar("T")


@dataclass(frozen=True)
class Line:
    api: Api
    clock: Clock
    conditions: Conditions = field(default_factory=lambda: Conditions(PLATFORM))
    tasks: Tasks = field(default_factory=Tasks)

    async def persist(self, step: Callable[[], Awaitable[T]]) -> T:
        """Repeat a step until it works."""
        backoff = Backoff()
        while True:
            try:
                return await step()
            except Exception as error:  # noqa: BLE001
                await self.recover(error, backoff)

    async def recover(self, error: Exception, backoff: Backoff) -> None:
        """Show in health why nothing is heard, and wait for the next try."""
        failure = self.api.explain(error)
        self.conditions.down("inbound", why=reason(failure))
        match failure:
            case Refused("credentials", why):
                self.conditions.down("outbound", why=why)
                await self.clock.sleep(_AFTER_REFUSAL)
            case RetryLater(after=after) if after:
                await self.clock.sleep(after)
            case _:
                await self.clock.sleep(backoff.next_wait())
