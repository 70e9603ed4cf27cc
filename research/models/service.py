"""The models of one process."""

from collections.abc import Awaitable, Callable
from typing import Self

from config.clock import Clock
from config.findings import Finding
from config.secrets import Secrets
from config.settings import Settings
from research.models.attempts import Caller
from research.models.balances import KeyBalance, balance_sources
from research.models.choice import ModelChoice
from research.models.diagnosis import diagnose
from research.models.endpoints import Endpoints
from research.models.session import Session
from storage.database import Database
from storage.spending.meter import LooseMeter
from storage.spending.model import Meter


class Models:
    def __init__(self, settings: Settings, secrets: Secrets, database: Database, clock: Clock) -> None:
        self._settings = settings
        self._database = database
        self._endpoints = Endpoints(settings, secrets, database, clock)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._endpoints.close()

    def adopt(self, settings: Settings, secrets: Secrets) -> None:
        """For the calls that are made from now on."""
        self._settings = settings
        self._endpoints.adopt(settings, secrets)

    def session(
        self, choice: ModelChoice, meter: Meter, on_tokens: Callable[[], Awaitable[None]] | None = None
    ) -> Session:
        """`on_tokens` is called every few seconds while output is arriving."""
        return Session(choice, Caller(self._endpoints, meter, choice.caps, on_tokens))

    async def diagnose(self, *, live: bool) -> list[Finding]:
        """With `live`, each model is asked one short question, which counts against the day's budget."""
        return await diagnose(self._settings, self._endpoints, LooseMeter(self._database) if live else None)

    @property
    def balance_sources(self) -> list[KeyBalance]:
        """The endpoints that can say what is left to spend."""
        return balance_sources(self._endpoints)
