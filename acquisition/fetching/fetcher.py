"""The order of the stages, and the outcome that a pass through them comes to."""

import asyncio
from dataclasses import replace

from acquisition.fetching.hops import Hop, Trail, chain
from acquisition.fetching.origins import Origins
from acquisition.fetching.reading import Extracts, read_document, too_large
from acquisition.fetching.robots.files import RobotsFiles
from acquisition.fetching.robots.stage import ObeyRobots
from acquisition.fetching.stages import CheckAddress, CheckDomain, Download, FollowRedirects, Record, Retry
from acquisition.outcomes import Attempt, FetchOutcome, RobotsUse
from acquisition.transport.addresses import AddressGuard, PinnedBackend, Resolver
from acquisition.transport.bodies import MEGABYTE, SizeLimit
from acquisition.transport.client import Client, user_agent
from acquisition.transport.failures import RequestFailed, TimeLimit
from acquisition.urls import BadUrl, parse, shown
from config.clock import Clock
from config.phrases import say
from config.settings.web import AcquisitionSettings
from storage.database import Database

PAGE_REDIRECTS = 10
ROBOTS_REDIRECTS = 5


class Fetcher:
    def __init__(
        self,
        settings: AcquisitionSettings,
        database: Database,
        clock: Clock,
        extractor: Extracts,
        resolver: Resolver,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._extractor = extractor
        self._time = TimeLimit(settings.request_seconds, "acquisition.request_seconds")
        self._size = SizeLimit(
            int(settings.page_megabytes * MEGABYTE), int(settings.pdf_megabytes * MEGABYTE)
        )

        guard = AddressGuard(settings, clock, resolver)
        self._client = Client(user_agent(settings.contact), PinnedBackend(guard))
        checks = (Record(clock), CheckDomain(settings), CheckAddress(guard))
        in_turn = chain(Origins(settings, database, clock), to=Download(self._client))
        get_robots = chain(FollowRedirects(ROBOTS_REDIRECTS), *checks, to=in_turn)
        self._robots = ObeyRobots(RobotsFiles(get_robots, settings.robots_seconds, database, clock), clock)
        self._get_page = chain(
            FollowRedirects(PAGE_REDIRECTS), Retry(settings.retries), *checks, self._robots, to=in_turn
        )

    async def fetch(self, url: str, *, asked_for: bool = False) -> FetchOutcome:
        """Never raises for a bad URL or page. `asked_for`: a person named it, so robots.txt does not bind."""
        robots: RobotsUse = "off" if not self._settings.robots else "exempt" if asked_for else "obeyed"
        outcome = FetchOutcome("ok", url, self._clock.now(), robots=robots)
        try:
            hop = Hop(parse(url), self._time, self._size, obeys_robots=robots == "obeyed")
        except BadUrl as error:
            refusal = Attempt(shown(url), error.code)
            return replace(
                outcome, code=error.code, url=refusal.url, detail=error.phrase, attempts=(refusal,)
            )
        return _with_trail(await self._read(hop, outcome), hop.trail)

    async def aclose(self) -> None:
        await self._robots.aclose()
        await self._client.aclose()

    async def _read(self, hop: Hop, outcome: FetchOutcome) -> FetchOutcome:
        try:
            async with asyncio.timeout(self._settings.total_seconds):
                reply = await self._get_page(hop)
                outcome = replace(outcome, bytes_read=len(reply.body.content), truncated=reply.body.clipped)
                document = await read_document(reply, self._size, self._extractor)
        except RequestFailed as failure:
            return replace(outcome, code=failure.code, detail=failure.phrase)
        except TimeoutError:
            why = say("fetch.out_of_time", seconds=self._settings.total_seconds)
            return replace(outcome, code="timeout", detail=why)
        warning = too_large(reply, self._size) if reply.body.clipped else None
        return replace(outcome, document=document, detail=warning)


def _with_trail(outcome: FetchOutcome, trail: Trail) -> FetchOutcome:
    outcome = replace(outcome, attempts=tuple(trail.attempts), private=trail.private)
    answered = [attempt for attempt in trail.attempts if attempt.status]
    return replace(outcome, final_url=answered[-1].url, status=answered[-1].status) if answered else outcome
