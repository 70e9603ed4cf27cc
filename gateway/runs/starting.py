"""Starts a run for someone at a door that is no chat, on the terms of their direct chat with the bot."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from config.errors import Forbidden
from config.phrases import say
from gateway.access import limits
from gateway.access.people import Person
from gateway.access.visibility import Readers
from gateway.chat.turn import Services
from gateway.crawls.request import CrawlRequest
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.resolver import Asking
from gateway.libraries import access as libraries
from gateway.projects.service import checked_name
from gateway.runs.snapshot import Snapshot
from research.libraries.model import Target
from storage import destinations
from storage.runs import files, queries
from storage.runs.model import NewRun, Run
from storage.runs.tables import runs
from storage.transactions import Transaction

Door = Literal["api", "panel", "mcp"]


def read_request(fields: Mapping[str, object]) -> ResearchRequest | CrawlRequest:
    return (CrawlRequest if fields.get("kind") == "crawl" else ResearchRequest).read(fields)


@dataclass(frozen=True)
class Starter:
    """Its methods are for `Database.write`."""

    services: Services
    person: Person
    door: Door
    project: str | None = None
    """Only an admin may choose one. Unset: that of their direct chat."""

    def start(self, tx: Transaction, request: ResearchRequest | CrawlRequest, key: str | None = None) -> Run:
        """The same request under the same `key` gives the same run."""
        asking = self.asking(tx)
        if isinstance(request, CrawlRequest):
            crawl = request.resolve(tx, self.services.settings, asking, in_private=self._in_private)
            return self.admit(tx, crawl, key)
        return self.admit(tx, self.services.resolver.resolve(tx, request, asking), key)

    def admit(
        self, tx: Transaction, snapshot: Snapshot, key: str | None = None, uploads: Mapping[str, bytes] = {}
    ) -> Run:
        """For a snapshot that was resolved with `asking`.

        `uploads` holds each of its `downloads` by name, as `files.pack` gave it outside the transaction.
        """
        run = self.services.runs.start(tx, self.new_run(tx, snapshot, key))
        for name, packed in uploads.items():
            files.keep(tx, run.id, name, packed)
        return run

    def new_run(self, tx: Transaction, snapshot: Snapshot, key: str | None = None) -> NewRun:
        """Raises `OverLimit` for a member who may start no more."""
        person, request_key = self.person, key and f"{self.person.account}:{key}"
        is_repeat = bool(request_key) and queries.exists(tx, runs.c.request_key == request_key)
        if not (person.is_admin or is_repeat):
            limits.check(tx, person, self.services.settings.chat)
        return replace(
            snapshot.asked_by(person, request_key=request_key),
            origin=self.door,
            private=snapshot.private or self._in_private,
            project=self.asking(tx).project,
        )

    def asking(self, tx: Transaction) -> Asking:
        channel = self.services.channels.get(tx, destinations.ensure(tx, self.person.account.direct))
        if self.project and checked_name(self.project) != channel.project:
            if not self.person.is_admin:
                raise Forbidden(say("api.project_is_for_admins"))
            channel = replace(channel, project=checked_name(self.project))
        return Asking(self.person, channel, Readers(channel.id, None, self.person))

    def target(self, tx: Transaction, library: str) -> Target:
        """Where their files may go. A library that a member begins is theirs alone until they open it."""
        asking = self.asking(tx)
        return libraries.target(
            tx, library, self.person, asking.readers, private=self._in_private, project=asking.project
        )

    @property
    def _in_private(self) -> bool:
        return not self.person.is_admin
