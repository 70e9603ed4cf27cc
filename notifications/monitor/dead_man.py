"""Tells a service outside that the monitor lives, so that its silence is noticed when nothing here can be."""

import asyncio

import httpx
import structlog

from config.tls import trusting_context

log = structlog.get_logger()

PATIENCE_SECONDS = 10


async def ping(url: str, all_is_well: asyncio.Event) -> None:
    """Once for each time that the event is set, until cancelled. The URL is a secret, and is not logged."""
    async with httpx.AsyncClient(verify=trusting_context(), trust_env=False, timeout=None) as client:
        while await all_is_well.wait():
            all_is_well.clear()
            try:
                async with asyncio.timeout(PATIENCE_SECONDS), client.stream("GET", url) as response:
                    why = None if response.is_success else f"HTTP {response.status_code}"
            except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, UnicodeError) as error:
                why = type(error).__name__
            if why:
                log.warning("monitor.ping_url was not reached", why=why)
