"""What others ask of the web, and the outcome that each request comes to."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from acquisition.browser import Browser
from acquisition.fetching.chains import Chains
from acquisition.fetching.hops import Hop, Reply, Trail
from acquisition.fetching.ladder import Ladder
from acquisition.fetching.reading import Extracts, check_status, picture_in
from acquisition.fetching.remote import RemoteReader
from acquisition.fetching.rendering import Rendering
from acquisition.fetching.terms import in_force
from acquisition.outcomes import Attempt, FetchOutcome, Raw, RobotsUse, Validators
from acquisition.transport.addresses import AddressGuard, Resolver
from acquisition.transport.bodies import SizeLimit
from acquisition.transport.failures import Deadline, RequestFailed, TimeLimit
from acquisition.transport.route import Route
from acquisition.urls import BadUrl, parse, shown, site_of, within
from config.clock import Clock
from config.findings import Finding
from config.settings.web import AcquisitionSettings
from config.sizes import MEGABYTE
from storage.database import Database
from storage.spending.model import Meter

Scope = str | Callable[[str], bool]
"""A site with its subdomains, or a test of a URL."""


class Fetcher:
    """Never raises for a bad URL or page. Every request is bound by the `Terms` in force."""

    def __init__(
        self,
        settings: AcquisitionSettings,
        database: Database,
        clock: Clock,
        extractor: Extracts,
        resolver: Resolver,
        *,
        readers: Sequence[RemoteReader] = (),
        home: Path | None = None,
    ) -> None:
        self._settings = settings
        self._clock = clock
        guard = AddressGuard(settings, clock, resolver)
        self._route = Route(settings, guard)
        self._chains = Chains(settings, database, clock, guard, self._route.client)
        self._browser = Browser(settings, clock, self._route, home)
        self._ladder = Ladder(settings, self._chains, extractor, self._browser, readers)
        self.cache = self._chains.cache.pages

    async def fetch(
        self,
        url: str,
        *,
        asked_for: bool = False,
        meter: Meter | None = None,
        spacing: float = 0,
        fresh: bool = False,
        known: Validators | None = None,
        local_only: bool = False,
        stay_within: Scope | None = None,
    ) -> FetchOutcome:
        """Read one page.

        `asked_for`: a person named it, so robots.txt does not bind.
        `spacing`: the least seconds between starts at its origin.
        `fresh`: ask the site, however young the cached copy is.
        `known`: an earlier outcome's validators. While they hold, the code is `not_modified`.
        `stay_within`: binds every hop, and like `local_only` rules out hosted readers.
        """
        outcome = self._begin(url, asked_for)
        if not outcome.ok:
            return outcome
        hop = replace(
            self._hop(outcome, spacing, stay_within),
            fresh=fresh or in_force().fresh,
            known=None if known == Validators() else known,
            local_only=local_only or stay_within is not None,
        )
        read = await self._ladder.climb(hop, meter)
        outcome = replace(await _with_trail(outcome, hop.trail), code=read.code, detail=read.detail)
        if read.reply is None:
            return outcome
        outcome = replace(_with_reply(outcome, read.reply), document=read.document, quality=read.quality)
        if read.code == "not_modified":
            return replace(outcome, validators=known)
        if read.quality == "full" and not hop.trail.refreshed:  # the refreshing page might answer for them
            return replace(outcome, validators=read.reply.validators)
        return replace(outcome, raw=picture_in(read.reply) if read.code == "no_text" else None)

    async def download(
        self,
        url: str,
        max_bytes: int,
        *,
        asked_for: bool = False,
        spacing: float = 0,
        stay_within: Scope | None = None,
    ) -> FetchOutcome:
        """Bytes in `raw`, under the same guards, with no extraction and no cache. More are `truncated`."""
        outcome = self._begin(url, asked_for)
        if not outcome.ok:
            return outcome
        hop = replace(self._hop(outcome, spacing, stay_within), size=SizeLimit(max_bytes))
        try:
            async with Deadline(self._settings.total_seconds).enforced():
                check_status(reply := await self._chains.file(hop))
        except RequestFailed as failure:
            return await _failed(outcome, hop, failure)
        outcome = _with_reply(await _with_trail(outcome, hop.trail), reply)
        return replace(outcome, raw=Raw(reply.body.content, reply.media_type))

    async def screenshot(self, url: str, *, asked_for: bool = True) -> bytes | FetchOutcome:
        """A PNG of the page, or the outcome that says why there is none."""
        outcome = self._begin(url, asked_for)
        if not outcome.ok:
            return outcome
        hop = self._hop(outcome)
        try:
            async with Deadline(self._settings.total_seconds).enforced():
                shell = await self._chains.file(hop)
                picture = await Rendering(self._browser, self._chains, hop, shell).picture()
        except RequestFailed as failure:
            return await _failed(outcome, hop, failure)
        await _tell_if_private(hop.trail)
        return picture

    async def sitemaps_of(self, url: str) -> tuple[str, ...]:
        """The sitemaps that the site's robots.txt names. Each is as little to be trusted as any link."""
        outcome = self._begin(url, asked_for=False)
        if not outcome.ok:
            return ()
        hop = self._hop(outcome)
        try:
            is_private = (await self._route.check(hop.host)).private
        except RequestFailed:
            return ()
        return () if is_private and not hop.may_be_private else await self._chains.robots.sitemaps_of(hop)

    async def diagnose(self, *, live: bool = False) -> list[Finding]:
        """Starts the browser to see which boundaries hold. Only `live` sends a request, to test a proxy."""
        return [*await self._browser.diagnose(), *await self._route.diagnose(live=live)]

    async def aclose(self) -> None:
        await self._browser.aclose()
        await self._chains.robots.aclose()
        await self._route.client.aclose()

    def _begin(self, url: str, asked_for: bool) -> FetchOutcome:
        robots: RobotsUse = "off" if not self._settings.robots else "exempt" if asked_for else "obeyed"
        outcome = FetchOutcome("ok", url, self._clock.now(), robots=robots)
        try:
            parse(url)
        except BadUrl as error:
            refusal = Attempt(shown(url), error.code)
            return replace(
                outcome, code=error.code, url=refusal.url, detail=error.phrase, attempts=(refusal,)
            )
        return outcome

    def _hop(self, begun: FetchOutcome, spacing: float = 0, scope: Scope | None = None) -> Hop:
        settings = self._settings
        return Hop(
            parse(begun.url),
            TimeLimit(settings.request_seconds, "acquisition.request_seconds"),
            SizeLimit(int(settings.page_megabytes * MEGABYTE), int(settings.pdf_megabytes * MEGABYTE)),
            obeys_robots=begun.robots == "obeyed",
            delay=spacing,
            in_scope=_on_site(scope) if isinstance(scope, str) else scope,
            may_be_private=in_force().may_read_private,
        )


def _on_site(site: str) -> Callable[[str], bool]:
    return lambda url: within(site_of(url), site_of(site))


async def _failed(outcome: FetchOutcome, hop: Hop, failure: RequestFailed) -> FetchOutcome:
    return replace(await _with_trail(outcome, hop.trail), code=failure.code, detail=failure.phrase)


async def _tell_if_private(trail: Trail) -> None:
    if trail.private and (tell := in_force().on_private):
        await tell()


async def _with_trail(outcome: FetchOutcome, trail: Trail) -> FetchOutcome:
    await _tell_if_private(trail)
    outcome = replace(outcome, attempts=tuple(trail.attempts), private=trail.private)
    answered = [attempt for attempt in trail.attempts if attempt.status]
    return replace(outcome, final_url=answered[-1].url, status=answered[-1].status) if answered else outcome


def _with_reply(outcome: FetchOutcome, reply: Reply) -> FetchOutcome:
    return replace(
        outcome,
        final_url=str(reply.url),
        status=reply.status,
        backend=reply.backend,
        cache=reply.cache,
        fetched_at=reply.checked_at or outcome.fetched_at,
        bytes_read=len(reply.body.content),
        truncated=reply.body.clipped,
    )
