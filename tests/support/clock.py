import asyncio
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta


class SkippingClock:
    """Real time, which a test can push ahead. Sleepers wake when their moment has been skipped."""

    def __init__(self):
        self._skipped = 0.0
        self._sleepers = set()

    def now(self):
        return datetime.now(UTC) + timedelta(seconds=self._skipped)

    def monotonic(self):
        return time.monotonic() + self._skipped

    async def sleep(self, seconds):
        until = self.monotonic() + seconds
        await asyncio.sleep(0)
        while (left := until - self.monotonic()) > 0:
            skipped = asyncio.Event()
            self._sleepers.add(skipped)
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(left):
                        await skipped.wait()
            finally:
                self._sleepers.discard(skipped)

    def advance(self, **duration):
        self._skipped += timedelta(**duration).total_seconds()
        for sleeper in self._sleepers:
            sleeper.set()
