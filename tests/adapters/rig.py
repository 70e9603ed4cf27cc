"""Runs a real adapter against its fake, with a host that only records."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import unused_port

from adapters.commands import CommandSpec, Option
from adapters.inbound import Ack
from adapters.message import Message, Paragraph, Text
from adapters.outbound import Target
from adapters.port import CanServeHttp, Host
from config.ids import new_id
from config.phrases import verbatim
from tests.support.waiting import eventually

_QUESTION = (
    Option("question", verbatim("What to find out"), positional=True, required=True),
    Option("sources", verbatim("How many sources"), kind="integer"),
    Option("in", verbatim("A library"), completes=True),
    Option("file", verbatim("A file to read"), kind="file"),
)
COMMANDS = (
    CommandSpec(
        "research",
        verbatim("Research a question"),
        subcommands=tuple(CommandSpec(depth, verbatim(depth), _QUESTION) for depth in ("deep", "brief")),
    ),
    CommandSpec(
        "footnotes", verbatim("Everything else"), subcommands=(CommandSpec("help", verbatim("Help")),)
    ),
)


def words(text, *buttons):
    return Message((Paragraph((Text(text),)),), buttons)


async def send(adapter, message, address, *, thread=None, key=None):
    [part] = adapter.render(message)
    return await adapter.send(part, Target(address, thread), key or new_id("key"))


class Recorder:
    """The inbox and the state of an adapter. Like the gateway's, they outlive it."""

    def __init__(self):
        self.offered = []
        """Every call of `accept`, from its start."""
        self.stored = []
        self.moves = []
        self.values = {}
        self.suggestions = []
        self.ack = Ack()
        self.broken = False
        self.may_commit = asyncio.Event()
        self.may_commit.set()
        self.host = Host(self, self, COMMANDS)

    async def accept(self, inbound):
        self.offered.append(inbound)
        await self.may_commit.wait()
        if self.broken:
            raise OSError("the disk is full")
        if any(each.key == inbound.key for each in self.stored):
            return Ack()
        self.stored.append(inbound)
        return self.ack

    async def chat_moved(self, old, new):
        self.moves.append((old, new))

    async def complete(self, sender, place, option, typed):
        return [each for each in self.suggestions if each.startswith(typed)]

    async def get(self, key):
        return self.values.get(key)

    async def set(self, key, value):
        self.values[key] = value

    async def change(self, key, changed):
        await self.set(key, changed(self.values.get(key)))

    async def inbound(self, number=1):
        """Wait until that many events are stored, and return the last of them."""
        await eventually(lambda: len(self.stored) >= number)
        return self.stored[number - 1]


@asynccontextmanager
async def running(fake, clock, recorder, *, wait=True, **options):
    """A started adapter with its routes served. Unless `wait` is off, it has connected."""
    fake.gateway_url = fake.gateway_url or f"http://127.0.0.1:{unused_port()}"
    adapter = fake.adapter(clock, **options)
    async with AsyncExitStack() as stack:
        if isinstance(adapter, CanServeHttp) and (routes := adapter.http_routes()):
            await stack.enter_async_context(_serving(routes, int(fake.gateway_url.rpartition(":")[2])))
        stack.push_async_callback(adapter.stop)
        await adapter.start(recorder.host)
        if wait:
            await until_up(fake, adapter, clock)
        yield adapter


async def until_up(fake, adapter, clock):
    def skip_a_back_off():
        clock.advance(seconds=2)

    await eventually(lambda: adapter.health().inbound.state == "up" and fake.connected, tick=skip_a_back_off)


@asynccontextmanager
async def _serving(routes, port):
    app = web.Application()
    app.add_routes(routes)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield
    finally:
        await runner.cleanup()
