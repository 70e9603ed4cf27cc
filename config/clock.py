"""The clock, which is passed in so that a test can skip an hour, and how a moment is written."""

import asyncio
import time
from datetime import UTC, datetime
from typing import Protocol
from zoneinfo import ZoneInfo


class Clock(Protocol):
    def now(self) -> datetime: ...

    def monotonic(self) -> float: ...

    async def sleep(self, seconds: float) -> None: ...


class SystemClock:
    def now(self) -> datetime:
        return datetime.now(UTC)

    def monotonic(self) -> float:
        return time.monotonic()

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


def iso(moment: datetime | None) -> str | None:
    """As JSON has it."""
    return moment.isoformat(timespec="milliseconds") if moment else None


def local_time(moment: datetime, timezone: str) -> str:
    return f"{moment.astimezone(ZoneInfo(timezone)):%Y-%m-%d %H:%M}"


def zoned_time(moment: datetime, timezone: str = "UTC") -> str:
    """For a reader who may not know which zone is meant."""
    return f"{local_time(moment, timezone)} {timezone}"
