"""How page traffic leaves: straight to a checked address, or else only through the operator's proxy."""

import asyncio
from contextlib import suppress

import httpx

from acquisition.domains import denial
from acquisition.transport.addresses import NEXT_ADDRESS_SECONDS, AddressGuard, Checked, PinnedBackend
from acquisition.transport.client import Client, user_agent
from acquisition.transport.failures import RequestFailed, TimeLimit
from acquisition.transport.proxy import Proxy
from acquisition.urls import host_of
from config.findings import Finding
from config.phrases import say
from config.settings.web import AcquisitionSettings

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Route:
    def __init__(self, settings: AcquisitionSettings, guard: AddressGuard) -> None:
        self._settings = settings
        self._guard = guard
        self._proxy = Proxy(settings.proxy, settings.proxy_exits) if settings.proxy else None
        self.time = TimeLimit(settings.request_seconds, "acquisition.request_seconds")
        self.agent = user_agent(settings.contact)
        self.client = Client(self.agent, self._proxy or PinnedBackend(guard))

    async def check(self, host: str) -> Checked:
        if why := denial(host, self._settings):
            raise RequestFailed(why, code="domain_denied")
        return await self._guard.check(host)

    async def tunnel(self, host: str, port: int) -> Streams:
        """A bare connection to a host that passes `check`. Raises `RequestFailed` or `OSError`."""
        *others, last = (await self.check(host)).addresses
        async with asyncio.timeout(self.time.seconds):
            if self._proxy:
                return await _through(self._proxy, host, port)
            for address in others:
                with suppress(OSError):
                    return await asyncio.wait_for(
                        asyncio.open_connection(str(address), port), NEXT_ADDRESS_SECONDS
                    )
            return await asyncio.open_connection(str(last), port)

    async def diagnose(self, *, live: bool) -> list[Finding]:
        if not self._proxy:
            return []
        if not live:
            return [Finding("proxy", "ok", say("fetch.proxy_untested", proxy=self._proxy.name))]
        request = httpx.Request("GET", self._settings.proxy_test_url)
        try:
            async with self.client.send(request, self.time) as response:
                if response.is_server_error:
                    raise self._proxy.failed(f"HTTP {response.status_code}")
        except RequestFailed as failure:
            return [Finding("proxy", "failed", failure.phrase)]
        return [
            Finding(
                "proxy", "ok", say("fetch.proxy_works", proxy=self._proxy.name, host=host_of(request.url))
            )
        ]


async def _through(proxy: Proxy, host: str, port: int) -> Streams:
    target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    headers = "".join(f"{name}: {value}\r\n" for name, value in proxy.headers_for(host).items())
    reader, writer = await asyncio.open_connection(proxy.host, proxy.port, ssl=proxy.is_secure or None)
    try:
        writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{headers}\r\n".encode())
        status = (await reader.readuntil(b"\r\n\r\n")).partition(b" ")[2][:3].decode("latin-1")
        if not status.startswith("2"):
            raise proxy.failed(f"HTTP {status}")
    except BaseException:
        writer.close()
        raise
    return reader, writer
