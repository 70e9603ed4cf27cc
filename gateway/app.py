"""Builds the object graph that every door shares."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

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
from gateway.cluster.member import Member, SharingMember
from gateway.crawls.job import CrawlJob
from gateway.home import prepare_home
from gateway.inquiry.attachments import fetching_attachments
from gateway.inquiry.resolver import Resolver
from gateway.libraries.librarian import Librarian
from gateway.operating.allowance import Allowance
from gateway.overrides.current import Current
from gateway.runs.clearance import Clearance
from gateway.runs.deciding import Decisions
from gateway.runs.presence import Presence
from gateway.runs.runner import Runner
from gateway.runs.service import Announcer, Runs
from gateway.vault.ledger import owe_note
from gateway.watches.outcomes import Outcomes
from gateway.watches.service import Watches
from gateway.watches.site import SiteJob
from notifications.alerts import Alerts
from research.job import Researcher
from research.libraries import Libraries
from research.models import Models
from research.swarm.job import Swarm
from research.talk import Talk
from storage.database import Database


@dataclass(frozen=True)
class App:
    configuration: Configuration
    """As it was at the start, with what was stored by then."""
    current: Current
    clock: Clock
    database: Database
    member: Member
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
    adapters = adapters or {}
    prepare_home(configuration.home)
    async with AsyncExitStack() as stack:
        presence = stack.enter_context(Presence.held(configuration.home))
        database = await stack.enter_async_context(Database.open(configuration.database_location, clock))
        current = await Current.open(configuration, database)
        configuration, settings = current.at_start, current.settings
        member = (
            SharingMember(settings, configuration.home, database, presence)
            if database.is_shared
            else Member(settings, configuration.home)
        )
        limits = settings.acquisition
        extractor = await stack.enter_async_context(
            Extractor(seconds=limits.extraction_seconds, at_once=limits.extraction_at_once)
        )
        web = await stack.enter_async_context(
            open_web(
                settings, database, clock, extractor, secrets=configuration.secrets, home=configuration.home
            )
        )
        models = await stack.enter_async_context(Models(settings, configuration.secrets, database, clock))
        for source in models.balance_sources:
            web.balances.add(source)
        current.followers += [models.adopt, web.searcher.adopt]

        alerts, services = _services(current, member, adapters)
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
            Clearance(database, cleared).binding(current.refreshing(jobs)),
            presence,
            settings.runs,
            clock,
        )
        yield App(
            configuration,
            current,
            clock,
            database,
            member,
            services,
            alerts,
            extractor,
            web,
            models,
            libraries,
            librarian,
            runner,
        )


def _services(current: Current, member: Member, adapters: Mapping[str, Adapter]) -> tuple[Alerts, Services]:
    """What acts inside a transaction, and so needs neither the network nor a task."""
    settings = current.settings
    people, channels = People(settings.access), Channels(settings.chat)
    conversations = Conversations(channels, settings.server)
    alerts = build_alerts(settings, people, channels, current.safe)
    outcomes = Outcomes(channels, conversations, alerts)
    # A watch may delete a check that found nothing, so it hears last.
    announcers: list[Announcer] = [
        conversations.announce,
        alerts.run_changed,
        partial(owe_note, settings.storage),
        outcomes.announce,
    ]
    runs = Runs(settings.runs, announcers, member.slots)
    resolver = Resolver(current)
    watches = Watches(current, people, channels, runs, resolver, conversations, outcomes)
    runs.on_start += [Allowance(settings.storage).require_room, watches.run_started]
    return alerts, Services(
        current=current,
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
