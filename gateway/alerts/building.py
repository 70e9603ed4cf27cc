"""Joins the alerts to the gateway's people, buttons and guarded transport."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager

import httpx

from acquisition.transport.addresses import AddressGuard, PinnedBackend, system_resolver
from acquisition.transport.client import user_agent
from acquisition.transport.connections import Connections
from acquisition.transport.failures import RequestFailed, translated
from acquisition.transport.retry_after import retry_after
from adapters.message import Button
from adapters.outbound import Refused, RetryLater, Uncertain
from config.clock import Clock
from config.hooks import APPRISE, WEBHOOK
from config.loading import Configuration
from config.phrases import say
from config.settings import Settings
from gateway.access.people import People, accounts_of
from gateway.chat.buttons import Action, button
from gateway.chat.channels import Channels
from gateway.presenters import presenter_of
from notifications.alerts import Alerts
from notifications.hooks import Answer, ThroughApprise, Webhooks
from notifications.model import Offer
from notifications.outbox.carrier import Carrier
from storage.database import Database
from storage.safe import Safe
from storage.transactions import Transaction


def build_alerts(settings: Settings, people: People, channels: Channels, safe: Safe | None = None) -> Alerts:
    return Alerts(
        settings,
        channels.language_of,
        people.admins,
        accounts_of=accounts_of,
        summary_of=lambda reader, run: presenter_of(run).summary(reader, run),
        button=_button,
        safe=safe,
    )


def _button(
    tx: Transaction, offer: Offer, subject: str, language: str, *, naming: str | None = None
) -> Button:
    return button(tx, Action(offer), subject, language, naming=naming)


@asynccontextmanager
async def open_hooks(
    configuration: Configuration, database: Database, clock: Clock, alerts: Alerts
) -> AsyncIterator[dict[str, Carrier]]:
    """For the outbox, beside the platforms' adapters."""
    book, secret = alerts.router.book, configuration.secrets.footnotes_webhook_secret
    async with aclosing(GuardedPost(configuration.settings, clock)) as post:
        yield {
            WEBHOOK: Webhooks(database, book, clock, secret, post),
            APPRISE: ThroughApprise(database, book),
        }


class GuardedPost:
    """One request, which like a page's goes only to a checked address, and follows no redirect."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings = settings.acquisition
        self._clock = clock
        self._connections = Connections(
            PinnedBackend(AddressGuard(settings.acquisition, clock, system_resolver))
        )

    async def __call__(
        self, url: str, body: bytes, headers: Mapping[str, str]
    ) -> Answer | RetryLater | Refused | Uncertain:
        seconds = self._settings.request_seconds
        try:
            request = self._request(url, body, headers)
        except (httpx.InvalidURL, UnicodeError):
            return Refused("destination", say("routes.bad_url"))
        try:
            async with (
                self._connections.lend(request) as connection,
                asyncio.timeout(seconds),
                aclosing(await connection.handle_async_request(request)) as response,
            ):
                return Answer(response.status_code, retry_after(response.headers, self._clock.now()))
        except TimeoutError:
            return Uncertain(say("receipt.webhook_silent", seconds=round(seconds)))
        except (httpx.TransportError, OSError) as error:
            return _outcome_of(translated(error, request.url.host))
        except RequestFailed as failure:
            return _outcome_of(failure)

    async def aclose(self) -> None:
        await self._connections.aclose()

    def _request(self, url: str, body: bytes, headers: Mapping[str, str]) -> httpx.Request:
        # A kept connection may be closed just as it is used, which would leave the alert uncertain.
        ours = {"user-agent": user_agent(self._settings.contact), "connection": "close"}
        # Connecting ends before the deadline does, so that it is known that nothing was sent.
        limits = {"timeout": {"connect": self._settings.request_seconds / 3}}
        request = httpx.Request("POST", url, content=body, headers={**headers, **ours}, extensions=limits)
        if request.url.userinfo:
            return next(httpx.BasicAuth(request.url.username, request.url.password).auth_flow(request))
        return request


def _outcome_of(failure: RequestFailed) -> RetryLater | Refused | Uncertain:
    if failure.code == "private_address":
        return Refused("destination", failure.phrase)
    return Uncertain(failure.phrase) if failure.code == "connection_lost" else RetryLater(failure.phrase)
