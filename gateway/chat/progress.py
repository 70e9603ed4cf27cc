"""Keeps the root message of every active run up to date."""

import asyncio
from contextlib import suppress

from sqlalchemy import exists

from config.ids import RunId
from config.phrases import Phrase
from gateway.chat.root_message import Standing, progress_of
from gateway.chat.tables import conversations
from gateway.chat.turn import Services
from notifications.monitor import is_stalled
from storage.database import Database, StorageFailed
from storage.runs import queries
from storage.runs.events import RUNS_CHANGED
from storage.runs.model import ACTIVE, Run
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction

SECONDS_BETWEEN_PASSES = 0.5
SECONDS_WITHOUT_NEWS = 5  # the time taken, and a stall, change with no row changing

_IS_FOLLOWED = exists().where(conversations.c.run_id == runs.c.id)


async def follow_progress(database: Database, services: Services) -> None:
    shown: dict[RunId, list[Phrase]] = {}

    def standings(reader: Reader) -> list[tuple[Run, Standing]]:
        places, monitor = services.runs.places(reader), services.settings.monitor
        return [
            (run, Standing(reader.now, places.get(run.id), is_stalled(run, reader.now, monitor), workers))
            for run in queries.oldest(
                reader, runs.c.status.in_(ACTIVE), runs.c.parent_id.is_(None), _IS_FOLLOWED
            )
            for workers in [tuple(queries.children(reader, run.id)) if run.kind == "swarm" else ()]
        ]

    def show(tx: Transaction, run: Run, standing: Standing) -> None:
        # Checked again in the transaction, so that late progress never overwrites the final state.
        if queries.exists(tx, runs.c.id == run.id, runs.c.status == run.status):
            services.conversations.show_progress(tx, run, standing)

    with database.wakeups.listen(RUNS_CHANGED) as changes:
        while True:
            with suppress(StorageFailed):
                active = await database.read(standings)
                now = {run.id: progress_of(run, standing) for run, standing in active}
                for run, standing in active:
                    if now[run.id] != shown.get(run.id):
                        await database.write(show, run, standing)
                shown = now
            await asyncio.sleep(SECONDS_BETWEEN_PASSES)
            await changes.wait(at_most=SECONDS_WITHOUT_NEWS)
