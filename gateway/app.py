"""Builds the object graph that every door shares."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from acquisition.extraction import Extractor
from acquisition.web import Web, open_web
from adapters.port import Adapter
from config.clock import Clock
from config.loading import Configuration
from gateway.access.people import People
from gateway.chat.attachments import fetching_attachments
from gateway.chat.channels import Channels
from gateway.chat.conversations import Conversations
from gateway.chat.turn import Services
from gateway.home import prepare_home
from gateway.runs.presence import Presence
from gateway.runs.runner import Runner
from gateway.runs.service import Runs
from notifications.alerts import Alerts
from research.job import Researcher
from storage.database import Database


@dataclass(frozen=True)
class App:
    configuration: Configuration
    clock: Clock
    database: Database
    services: Services
    alerts: Alerts
    extractor: Extractor
    web: Web
    runner: Runner


@asynccontextmanager
async def open_app(
    configuration: Configuration, clock: Clock, adapters: Mapping[str, Adapter] | None = None
) -> AsyncIterator[App]:
    """Opens the database, and starts nothing."""
    settings, adapters = configuration.settings, adapters or {}
    prepare_home(configuration.home)
    async with AsyncExitStack() as stack:
        presence = stack.enter_context(Presence.held(configuration.home))
        database = await stack.enter_async_context(Database.open(configuration.database_location, clock))
        extractor = await stack.enter_async_context(Extractor())
        web = await stack.enter_async_context(
            open_web(
                settings, database, clock, extractor, secrets=configuration.secrets, home=configuration.home
            )
        )

        people, channels = People(settings.access), Channels(settings.chat)
        conversations = Conversations(channels)
        alerts = Alerts(settings, channels.language_of, people.admins)
        runs = Runs(settings.runs, announcers=[conversations.close, alerts.run_ended])
        services = Services(settings, people, channels, runs, conversations, adapters)

        researcher = Researcher(web.searcher, web.fetcher, extractor, clock)
        jobs = {"research": fetching_attachments(researcher, adapters)}
        runner = Runner(database, runs, jobs, presence, settings.runs, clock)
        yield App(configuration, clock, database, services, alerts, extractor, web, runner)
