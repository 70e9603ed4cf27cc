"""The gateway that set-up talks through: its own for the while, or the one that already runs."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from adapters.inbound import Inbound
from adapters.port import Adapter
from adapters.terminal import TerminalAdapter
from config.clock import Clock
from config.loading import Configuration
from gateway.access.people import People
from gateway.serving import serving
from storage.database import Database


@dataclass(frozen=True)
class Session:
    database: Database
    people: People
    adapters: Mapping[str, Adapter] = field(default_factory=dict)
    heard: asyncio.Queue[Inbound] | None = None
    """Each event, once it has been acted on. None when another process receives them."""


@asynccontextmanager
async def beside_the_gateway(configuration: Configuration, clock: Clock) -> AsyncIterator[Session]:
    async with Database.open(configuration.database_location, clock) as database:
        yield Session(database, People(configuration.settings.access))


@asynccontextmanager
async def with_own_gateway(configuration: Configuration, clock: Clock) -> AsyncIterator[Session]:
    heard: asyncio.Queue[Inbound] = asyncio.Queue()
    async with serving(configuration, clock, TerminalAdapter(reads_input=False), needs_http=False) as gateway:
        gateway.inbox.overhearers.append(heard.put_nowait)
        services = gateway.app.services
        yield Session(gateway.app.database, services.people, services.adapters, heard)
