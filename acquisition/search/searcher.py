"""Tries the providers in order, and tells what each one did."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

import structlog

from acquisition.domains import denial
from acquisition.outcomes import Hit, ProviderAttempt, SearchOutcome
from acquisition.providers.failures import ProviderFailed, ProviderResting
from acquisition.search.directory import Directory
from acquisition.search.hits import distinct, plain
from acquisition.search.lines import Line
from acquisition.search.provider import Query, Results
from acquisition.search.relatedness import Relatedness
from acquisition.urls import host_of, parse, site_of, within
from config.clock import Clock
from config.errors import Invalid
from config.findings import Finding
from config.phrases import Phrase, say, sentences
from config.secrets import Secrets
from config.settings import Settings
from config.settings.search import provider_name
from storage.database import Database
from storage.spending.model import Meter

log = structlog.get_logger()

TRIAL_QUERY = "solar system"
NO_PROVIDER = "search"
OPEN_TO_ALL = "arxiv"
"""It may be asked for by name without being listed, since a report in arXiv's manner needs it."""


class Searcher:
    def __init__(self, settings: Settings, secrets: Secrets, database: Database, clock: Clock) -> None:
        self._settings = settings.search
        self._policy = settings.acquisition
        self._directory = Directory(settings, secrets, database, clock)

    def adopt(self, settings: Settings, secrets: Secrets) -> None:
        """Another list of providers, SearXNG or key, for the searches that are made from now on."""
        self._settings = settings.search
        self._directory.adopt(settings, secrets)

    async def preflight(self, provider: str | None = None) -> Phrase | None:
        """Why there is no way to search, and how to get one. It sends no query."""
        try:
            await self._chosen(provider)
        except Invalid as error:
            return error.phrase
        return None

    async def search(
        self,
        query: str,
        *,
        limit: int = 10,
        site: str | None = None,
        language: str | None = None,
        category: str | None = None,
        provider: str | None = None,
        meter: Meter | None = None,
    ) -> SearchOutcome:
        """`meter` is the run's, which then counts and remembers what is paid for."""
        try:
            asked = replace(_query(query, site, language), category=category)
            lines = await self._chosen(provider, asked.site)
        except Invalid as error:
            return _refused(query, provider, error)
        hits: tuple[Hit, ...] = ()
        attempts: list[ProviderAttempt] = []
        deadline = asyncio.get_running_loop().time() + self._settings.total_seconds
        for name, line in lines.items():
            if isinstance(line, Phrase):
                attempts.append(ProviderAttempt(name, "failed", line))
                continue
            try:
                async with asyncio.timeout_at(deadline):
                    results = self._sifted(await line.ask(asked, meter), asked, line)
            except ProviderFailed as failure:
                attempts.append(_failed(name, failure))
                continue
            except TimeoutError:
                why = say("search.out_of_time", seconds=self._settings.total_seconds)
                attempts.append(_failed(name, ProviderFailed(why)))
                break
            attempts.append(_answered(name, results))
            if hits := results.hits:
                break
        return SearchOutcome(query, hits[:limit], tuple(attempts))

    async def search_raw(self, provider: str, query: str) -> SearchOutcome:
        """One provider's own hits in its own order, even while it rests."""
        try:
            asked = _query(query)
            [(name, line)] = (await self._chosen(provider_name(provider))).items()
            assert isinstance(line, Line)
            results = await line.ask(asked, is_trial=True)
        except Invalid as error:
            return _refused(query, provider, error)
        except ProviderFailed as failure:
            return SearchOutcome(query, (), (_failed(name, failure),))
        return SearchOutcome(query, results.hits, (_answered(name, results),))

    async def diagnose(self, *, live: bool) -> list[Finding]:
        """A finding for each provider. Only `live` sends a query."""
        if why := await self.preflight():
            return [Finding(NO_PROVIDER, "failed", why)]
        findings = await asyncio.gather(*(self._examine(name, live) for name in self._settings.providers))
        if "wikipedia" in self._settings.providers and not self._policy.contact:
            findings.append(Finding(NO_PROVIDER, "warning", say("search.no_contact")))
        return findings

    async def aclose(self) -> None:
        await self._directory.aclose()

    async def _chosen(self, provider: str | None, site: str | None = None) -> dict[str, Line | Phrase]:
        """In order, with at least one line. A phrase stands for a provider that is not set up."""
        found = {
            name: line for name in self._names(provider) if (line := await self._directory.line_to(name))
        }
        if not found:
            raise Invalid(say("search.searxng_unset"))
        obstacles = [each for each in found.values() if isinstance(each, Phrase)]
        if len(obstacles) == len(found):
            raise Invalid(sentences(*obstacles))
        if site:
            found = {
                name: each
                for name, each in found.items()
                if isinstance(each, Phrase) or each.provider.covers(site)
            }
            if len(obstacles) == len(found):
                raise Invalid(sentences(say("search.site_not_covered", site=site), *obstacles))
        return found

    def _names(self, provider: str | None) -> tuple[str, ...]:
        listed = self._settings.providers
        names = (provider_name(provider),) if provider else listed
        if not names:
            raise Invalid(say("search.no_providers"))
        if names[0] not in (*listed, OPEN_TO_ALL):
            raise Invalid(say("search.not_listed", name=names[0]))
        # Whoever lists SearXNG alone means their own, and not whichever is found.
        if names == listed == ("searxng",) and not self._settings.searxng_url:
            raise Invalid(say("search.searxng_unset"))
        return names

    def _sifted(self, results: Results, query: Query, line: Line) -> Results:
        """The hits that may be read, each once, with those that share no word with the query last."""
        related, hits = Relatedness(query.text), distinct(results.hits)
        if not hits:
            return results
        first_word_only = line.provider.drops_words and not related.beyond_the_first_word(hits)
        if first_word_only or not any(map(related.of, hits)):
            raise ProviderFailed(say("search.unrelated"), trouble=None)
        if not (kept := self._in_scope(hits, query.site)):
            return Results((), say("search.out_of_scope", count=len(hits)))
        return Results(tuple(sorted(kept, key=lambda hit: not related.of(hit))), results.warning)

    def _in_scope(self, hits: Sequence[Hit], site: str | None) -> list[Hit]:
        hosts = ((hit, host_of(parse(hit.url))) for hit in hits)
        return [hit for hit, host in hosts if within(host, site or host) and not denial(host, self._policy)]

    async def _examine(self, name: str, live: bool) -> Finding:
        if why := await self.preflight(name):
            return Finding(name, "warning" if name == "searxng" else "failed", why)
        if not live:
            return Finding(name, "ok", say("search.not_tried"))
        outcome = await self.search_raw(name, TRIAL_QUERY)
        detail = outcome.attempts[0].detail
        if detail:
            return Finding(name, "failed" if outcome.failed else "warning", detail)
        if not any(map(Relatedness(TRIAL_QUERY).of, outcome.hits)):
            return Finding(name, "warning", say("search.trial_fruitless", query=TRIAL_QUERY))
        return Finding(name, "ok", say("search.works", count=len(outcome.hits)))


def _query(text: str, site: str | None = None, language: str | None = None) -> Query:
    words = plain(text)
    if not any(map(str.isalnum, words)):
        raise Invalid(say("search.no_words"))
    domain = site_of(site.removeprefix("*.")) if site else None
    if site and not domain:
        raise Invalid(say("fetch.bad_host", typed=plain(site)))
    # The language becomes part of Wikipedia's host name, so nothing but a code may pass.
    code = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", (language or "").lower())
    return Query(words, domain, code[1] if code else None)


def _answered(name: str, results: Results) -> ProviderAttempt:
    return ProviderAttempt(name, "ok" if results.hits else "empty", results.warning)


def _failed(name: str, failure: ProviderFailed) -> ProviderAttempt:
    if isinstance(failure, ProviderResting):
        return ProviderAttempt(name, "resting", failure.phrase)
    log.warning("search provider failed", provider=name, why=failure.phrase.render())
    return ProviderAttempt(name, "failed", failure.phrase)


def _refused(query: str, provider: str | None, error: Invalid) -> SearchOutcome:
    return SearchOutcome(query, (), (ProviderAttempt(provider or NO_PROVIDER, "failed", error.phrase),))
