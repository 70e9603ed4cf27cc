"""The order of the stages, for each kind of request."""

from dataclasses import replace

from acquisition.cache import PageCache
from acquisition.fetching.caching import UseCache
from acquisition.fetching.hops import Hop, Send, chain
from acquisition.fetching.origins import Origins
from acquisition.fetching.refresh import NoticeRefresh
from acquisition.fetching.robots.files import RobotsFiles
from acquisition.fetching.robots.stage import ObeyRobots
from acquisition.fetching.stages import (
    CheckAddress,
    CheckDomain,
    Download,
    FollowRedirects,
    Record,
    Retry,
    check_scope,
)
from acquisition.transport.addresses import AddressGuard
from acquisition.transport.client import Client
from config.clock import Clock
from config.settings.web import AcquisitionSettings
from storage.database import Database

PAGE_REDIRECTS = 10
ROBOTS_REDIRECTS = 5


class Chains:
    def __init__(
        self,
        settings: AcquisitionSettings,
        database: Database,
        clock: Clock,
        guard: AddressGuard,
        client: Client,
    ) -> None:
        record, redirects, retry = Record(clock), FollowRedirects(PAGE_REDIRECTS), Retry(settings.retries)
        allowed = (check_scope, CheckDomain(settings), CheckAddress(guard))
        in_turn, download = Origins(settings, database, clock), Download(client)

        get_robots = chain(FollowRedirects(ROBOTS_REDIRECTS), record, *allowed, in_turn, to=download)
        self.robots = ObeyRobots(RobotsFiles(get_robots, settings.robots_seconds, database, clock), clock)
        self.cache = UseCache(PageCache(settings, database), clock)
        checks, refresh = (record, *allowed, self.robots), NoticeRefresh(self.cache)

        self.page = chain(redirects, retry, *checks, refresh, self.cache, in_turn, to=download)
        self.file = chain(redirects, retry, *checks, in_turn, to=download)
        self.navigation = chain(retry, *checks, in_turn, to=download)
        self.record = record
        self._robots_bind = settings.robots
        self._one_hop = (*checks, in_turn)

    def through(self, backend: Send) -> Send:
        """Another way to get a page, held to the same checks and the same turns."""
        return chain(*self._one_hop, to=backend)

    def unexempted(self, hop: Hop) -> Hop:
        """A person's exemption from robots.txt covers neither a page's frames nor another company's bot."""
        return replace(hop, obeys_robots=self._robots_bind)
