"""A service as the ladder asks it: within the allowance, rested while it is down, and never raising."""

from dataclasses import dataclass
from functools import partial

from acquisition.domains import denial
from acquisition.fetching.remote import RemoteFailure, RemotePage
from acquisition.paid.allowance import Allowance, Order
from acquisition.providers.failures import ProviderFailed
from acquisition.providers.standing import Standing
from acquisition.readers.service import Reading, Service
from acquisition.urls import BadUrl, host_of, parse
from config.phrases import Phrase, say
from config.settings.web import AcquisitionSettings
from storage.spending.model import Meter


@dataclass(frozen=True)
class HostedReader:
    service: Service
    standing: Standing
    allowance: Allowance
    policy: AcquisitionSettings

    @property
    def name(self) -> str:
        return self.standing.name

    async def read(self, url: str, meter: Meter | None) -> RemotePage | RemoteFailure:
        try:
            reading = await self._reading(url.partition("#")[0], meter)
        except ProviderFailed as failure:
            return RemoteFailure(f"reader_{failure.trouble or 'failed'}", failure.phrase)
        if reading.final_url and self._is_denied(reading.final_url):
            return RemoteFailure("domain_denied", say("providers.led_to_denied"))
        return RemotePage(reading.markdown, status=reading.status)

    async def _reading(self, url: str, meter: Meter | None) -> Reading:
        await self.standing.heed_rest()
        call = partial(self.service.read, url)
        if self.service.is_paid:
            return await self.allowance.spend(self.standing, Order("reading", url, Reading, call), meter)
        return await self.standing.watching(call)

    def _is_denied(self, url: str) -> bool:
        """The service follows redirects by itself, so only their end can be checked."""
        try:
            return bool(denial(host_of(parse(url)), self.policy))
        except BadUrl:
            return True


@dataclass(frozen=True)
class UnusableReader:
    """One that is listed and not set up. It says so whenever its turn comes."""

    name: str
    why: Phrase

    async def read(self, url: str, meter: Meter | None) -> RemoteFailure:
        return RemoteFailure("reader_not_set_up", self.why)
