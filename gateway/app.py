"""Builds the object graph that every door shares."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from acquisition.crawling import Crawler
from acquisition.extraction import Extractor
from acquisition.web import Web, open_web
from adapters.port import Adapter
from config.clock import Clock
from config.loading import Configuration
from gateway.access.people import People
from gateway.alerts.building import build_alerts
from gateway.alerts.service import Alerting
from gateway.chat.channels import Channels
from gateway.chat.conversations import Conversations
from gateway.chat.turn import Services
from gateway.crawls.job import CrawlJob
from gateway.home import prepare_home
from gateway.inquiry.attachments import fetching_attachments
from gateway.inquiry.resolver import Resolver
from gateway.libraries.librarian import Librarian
from gateway.operating.allowance import Allowance
from gateway.runs.clearance import Clearance
from gateway.runs.deciding import Decisions
from gateway.runs.presence import Presence
from gateway.runs.runner import Runner
from gateway.runs.service import Runs
from gateway.watches.outcomes import Outcomes
from gateway.watches.service import Watches
from gateway.watches.site import SiteJob
from notifications.alerts import Alerts
from research.instructions import Instructions
from research.job import Researcher
from research.libraries import Libraries
from research.models import Models
from research.swarm.job import Swarm
from research.talk import Talk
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
    models: Models
    libraries: Libraries
    librarian: Librarian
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
        models = await stack.enter_async_context(Models(settings, configuration.secrets, database, clock))
        for source in models.balance_sources:
            web.balances.add(source)

        alerts, services = _services(configuration, adapters)
        libraries, crawler = Libraries(database, configuration.home), Crawler(web.fetcher)
        cleared = settings.acquisition.private_hosts_channels
        librarian = Librarian(database, libraries, crawler, extractor, cleared)
        researcher = Researcher(
            web.searcher,
            web.fetcher,
            extractor,
            clock,
            models=models,
            home=configuration.home,
            libraries=libraries,
        )
        jobs = {
            "research": fetching_attachments(Talk(researcher), adapters),
            "swarm": fetching_attachments(Swarm(researcher.workshop, settings.runs.at_once), adapters),
            "crawl": CrawlJob(crawler, librarian),
            "watch": SiteJob(crawler),
            "library": fetching_attachments(librarian, adapters),
        }
        runner = Runner(
            database,
            services.runs,
            Clearance(database, cleared).binding(jobs),
            presence,
            settings.runs,
            clock,
        )
        yield App(
            configuration,
            clock,
            database,
            services,
            alerts,
            extractor,
            web,
            models,
            libraries,
            librarian,
            runner,
        )


def _services(configuration: Configuration, adapters: Mapping[str, Adapter]) -> tuple[Alerts, Services]:
    """What acts inside a transaction, and so needs neither the network nor a task."""
    settings = configuration.settings
    people, channels = People(settings.access), Channels(settings.chat)
    conversations, alerts = Conversations(channels), build_alerts(settings, people, channels)
    outcomes = Outcomes(channels, conversations, alerts)
    # A watch may delete a check that found nothing, so it hears last.
    runs = Runs(settings.runs, announcers=[conversations.announce, alerts.run_changed, outcomes.announce])
    resolver = Resolver(settings, Instructions(configuration.home))
    watches = Watches(settings, people, channels, runs, resolver, conversations, outcomes)
    runs.on_start += [Allowance(settings.storage).require_room, watches.run_started]
    return alerts, Services(
        settings=settings,
        people=people,
        channels=channels,
        runs=runs,
        resolver=resolver,
        decisions=Decisions(settings, runs, conversations.remind),
        alerting=Alerting(alerts),
        watches=watches,
        conversations=conversations,
        adapters=adapters,
    )
