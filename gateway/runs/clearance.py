"""The terms on which a run reads the web. See docs/web.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from acquisition.fetching.terms import Terms, under
from config.addresses import Address
from config.settings import Settings
from gateway.access.people import Person, is_operator
from storage import destinations
from storage.database import Database
from storage.runs.journal import Job, Journal
from storage.runs.model import SCHEDULED, Outcome, Run
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction


@dataclass(frozen=True)
class Clearance:
    database: Database
    channels: Sequence[Address]
    """Those that may read private hosts. Empty: all may."""

    def binding(self, jobs: Mapping[str, Job]) -> dict[str, Job]:
        return {kind: partial(self._work, job) for kind, job in jobs.items()}

    async def _work(self, job: Job, journal: Journal, /) -> Outcome:
        with under(await self._terms_of(journal.run)):
            return await job(journal)

    async def _terms_of(self, run: Run) -> Terms:
        is_check = run.origin == SCHEDULED  # which is there to notice edits
        if not self.channels:
            return Terms(fresh=is_check)
        is_private = run.private

        async def make_private() -> None:
            nonlocal is_private
            if not is_private:
                await self.database.write(_make_private, run)
                is_private = True

        return Terms(await self.database.read(self._is_cleared, run), make_private, is_check)

    def _is_cleared(self, reader: Reader, run: Run) -> bool:
        if is_operator(run.asker):
            return True
        return run.destination_id is not None and any(
            destinations.find(reader, each) == run.destination_id and each.topic in (None, run.topic)
            for each in self.channels
        )


def terms_outside_a_run(person: Person, settings: Settings) -> Terms:
    """For a door that fetches for someone who is in no channel. Enter them with `under`."""
    return Terms(may_read_private=person.is_operator or not settings.acquisition.private_hosts_channels)


def _make_private(tx: Transaction, run: Run) -> None:
    """With its parent and its siblings, which share what it reads."""
    tx.execute(runs.update().where(runs.c.budget_scope == run.budget_scope).values(private=True))
