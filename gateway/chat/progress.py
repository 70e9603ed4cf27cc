"""Keeps the root message of every active run up to date."""

import asyncio
from contextlib import suppress

from config.ids import RunId
from config.phrases import Phrase
from gateway.chat.turn import Services
from gateway.chat.views.progress import Standing, state_of
from notifications.monitor import is_stalled
from storage.database import Database, StorageFailed
from storage.runs import queries
from storage.runs.events import RUNS_CHANGED
from storage.runs.model import ACTIVE, Run
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction

SECONDS_BETWEEN_PASSES = 0.5
SECONDS_WITHOUT_NEWS = 5  # the time taken, and a stall, change with no row changing


async def follow_progress(database: Database, services: Services) -> None:
    shown: dict[RunId, Phrase] = {}

    def changed(reader: Reader) -> list[tuple[Run, Standing]]:
        places = services.runs.places(reader)
        standings = [
            (
                run,
                Standing(
                    reader.now, places.get(run.id), is_stalled(run, reader.now, services.settings.monitor)
                ),
            )
            for run in queries.with_status(reader, ACTIVE)
        ]
        for ended in shown.keys() - {run.id for run, _ in standings}:
            del shown[ended]
        return [
            (run, at)
            for run, at in standings
            if run.destination_id and shown.get(run.id) != state_of(run, at)
        ]

    def show(tx: Transaction, run: Run, standing: Standing) -> None:
        # Checked again in the transaction, so that late progress never overwrites the final state.
        if queries.exists(tx, runs.c.id == run.id, runs.c.status == run.status):
            services.conversations.show_progress(tx, run, standing)

    with database.wakeups.listen(RUNS_CHANGED) as changes:
        while True:
            with suppress(StorageFailed):
                for run, standing in await database.read(changed):
                    await database.write(show, run, standing)
                    shown[run.id] = state_of(run, standing)
            await asyncio.sleep(SECONDS_BETWEEN_PASSES)
            await changes.wait(at_most=SECONDS_WITHOUT_NEWS)
