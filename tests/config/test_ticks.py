import asyncio
from datetime import datetime, timedelta

from config.ticks import ticks


class HourBehind(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) - timedelta(hours=1)


async def test_ticks_go_on_when_the_wall_clock_is_set_back(monkeypatch):
    counted = 0
    async with ticks(0.02) as next_tick, asyncio.timeout(20):
        await next_tick()
        monkeypatch.setattr("apscheduler.schedulers.base.datetime", HourBehind)
        while counted < 3:
            await next_tick()
            counted += 1
    assert counted == 3
