"""A fetcher with real Chromium, and a look at its processes."""

import asyncio
import socket
from contextlib import aclosing, asynccontextmanager, suppress

import psutil
import pytest

from acquisition.browser.installation import find_chromium
from acquisition.fetching import Fetcher
from acquisition.transport.failures import RequestFailed
from config.settings.web import AcquisitionSettings
from storage.database import Database
from tests.support.clock import SkippingClock
from tests.support.extraction import InProcess

FORBIDDEN_HOST = "127.0.0.2"


def needs_chromium():
    try:
        find_chromium(AcquisitionSettings())
    except RequestFailed as failure:
        return pytest.mark.skip(reason=str(failure.phrase))
    return pytest.mark.skipif(False, reason="")


class Names:
    def __init__(self):
        self.asked = []

    async def __call__(self, host):
        self.asked.append(host)
        return {"forbidden.test": [FORBIDDEN_HOST], "denied.test": ["127.0.0.1"]}.get(host, [])


@asynccontextmanager
async def fetching(home, *, clock=None, resolver=None, **settings):
    clock = clock or SkippingClock()
    settings = AcquisitionSettings(
        **{"private_hosts": "127.0.0.1", "denied_domains": "denied.test"} | settings
    )
    async with (
        Database.open(home / "footnotes.db", clock) as database,
        aclosing(Fetcher(settings, database, clock, InProcess(), resolver or Names(), home=home)) as fetcher,
    ):
        yield fetcher


def browser_processes(home):
    """The keeper that was started for this data folder, and all beneath it."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            if "keeper.py" in command and str(home) in command:
                return [process, *process.children(recursive=True)]
    return []


def have_ended(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_alive, processes))


class Listener(asyncio.DatagramProtocol):
    """Notes every TCP connection and every datagram that comes to its address."""

    def __init__(self, host):
        self.host = host
        self.heard = []

    async def __aenter__(self):
        self._tcp = await asyncio.start_server(self._connected, self.host, 0)
        self._udp, _ = await asyncio.get_running_loop().create_datagram_endpoint(
            lambda: self, (self.host, 0), family=socket.AF_INET
        )
        self.port = self._tcp.sockets[0].getsockname()[1]
        self.udp_port = self._udp.get_extra_info("sockname")[1]
        return self

    async def __aexit__(self, *_):
        self._tcp.close()
        self._udp.close()

    def datagram_received(self, data, address):
        self.heard.append("datagram")

    async def _connected(self, reader, writer):
        self.heard.append("connection")
        self.heard.append((await reader.readline()).decode("latin-1"))
        writer.close()
