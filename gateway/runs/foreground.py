"""A run that the process which queued it works itself, beside a gateway or without one."""

import asyncio
from collections.abc import Awaitable, Callable

from config.ids import RunId
from gateway.runs.runner import Runner
from storage.database import Database
from storage.runs import queries
from storage.runs.events import RUNS_CHANGED
from storage.runs.model import ACTIVE, Run, Status
from storage.transactions import Transaction

Enqueue = Callable[[Transaction], Run]
Onlooker = Callable[[Run], Awaitable[None]]


def claimed(tx: Transaction, runner: Runner, enqueue: Enqueue) -> Run:
    """Claimed as it is queued, so that a gateway does not take it."""
    run = enqueue(tx)
    return runner.claim(tx, run) if run.status is Status.QUEUED else run


async def work(database: Database, runner: Runner, run: Run, onlooker: Onlooker | None = None) -> None:
    """Until it has ended or waits for a person. It must have been claimed here, or by nobody."""

    async def advance_all() -> None:
        if run.owner:
            await runner.advance(run)
        await runner.serve(only=run.id)  # its children, and then itself again

    async with asyncio.TaskGroup() as tasks:
        working = tasks.create_task(advance_all())
        await until_at_rest(database, run.id, onlooker)
        working.cancel()


async def until_at_rest(database: Database, run_id: RunId, onlooker: Onlooker | None = None) -> None:
    """Whichever process works it."""
    with database.wakeups.listen(RUNS_CHANGED) as changes:
        while (run := await database.read(queries.find, run_id)) and run.status in ACTIVE:
            if onlooker:
                await onlooker(run)
            await changes.wait()
