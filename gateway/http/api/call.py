"""One authorised request, as a handler sees it."""

from collections.abc import Callable
from dataclasses import dataclass

from aiohttp import web

from gateway.access.people import Person
from gateway.access.tokens import Bearer
from gateway.app import App
from gateway.chat.turn import Services
from gateway.http.api import PREFIX, repeats
from gateway.http.api.operation import Json
from gateway.runs import reports
from gateway.runs.starting import Starter
from notifications.monitor import Monitor
from storage.database import Database
from storage.runs.model import Run, Status
from storage.transactions import Reader, Transaction


@dataclass(frozen=True)
class Call:
    app: App
    monitor: Monitor
    request: web.Request
    bearer: Bearer
    key: str | None
    """Its `Idempotency-Key`."""
    asked: object
    """What it asks for, by which a key that is used for something else is known."""

    @property
    def person(self) -> Person:
        return self.bearer.person

    @property
    def database(self) -> Database:
        return self.app.database

    @property
    def services(self) -> Services:
        return self.app.services

    @property
    def starter(self) -> Starter:
        return Starter(self.services, self.person, "api")

    async def once(self, change: Callable[[Transaction], Json]) -> Json:
        """Write the change, unless it was made under this key before."""
        if self.key is None:
            return await self.database.write(change)
        return await self.database.write(
            repeats.once, f"{self.person.account}:{self.key}", self.asked, change
        )

    async def start_once(self, start: Callable[[Transaction], Run]) -> web.Response:
        """Only the run's id is kept under the key, so nothing that it holds outlasts it."""
        return await self.accepted((await self.once(lambda tx: {"id": start(tx).id}))["id"])

    def run_json(self, reader: Reader, run_id: str) -> Json:
        """With its place, while it waits for a slot."""
        run = reports.run_json(reader, run_id)
        place = run["status"] is Status.QUEUED and self.services.runs.places(reader).get(run["id"])
        return run | {"place": place} if place else run

    async def accepted(self, run_id: str) -> web.Response:
        run = await self.database.read(self.run_json, run_id)
        return web.json_response(run, status=202, headers={"Location": f"{PREFIX}/runs/{run_id}"})
