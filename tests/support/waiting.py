import asyncio
import inspect
import time


async def eventually(probe, *, within=30, tick=None):
    """The first truthy value of `probe`, which may be async. `tick` is called between tries."""
    deadline = time.monotonic() + within
    while True:
        value = probe()
        if inspect.isawaitable(value):
            value = await value
        if value:
            return value
        assert time.monotonic() < deadline, f"still {value!r} after {within} s"
        if tick:
            tick()
        await asyncio.sleep(0.02)
