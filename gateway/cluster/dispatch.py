"""Procrastinate hands each queued run to one process that has room for it.

Its job only starts the run, which goes on as the runner's own task. So its worker, which ends when the
database goes away, can be started again while the runs work on.
"""

import asyncio
import logging
from contextlib import suppress

import procrastinate
import psycopg
import structlog
from procrastinate.exceptions import ConnectorException

from gateway.runs.runner import Shift
from storage.postgres.address import conninfo_of
from storage.postgres.dispatch_schema import SCHEMA, TASK

POLL_SECONDS = 0.5
RESTART_SECONDS = 1
CONNECT_SECONDS = 3

log = structlog.get_logger()


async def take_jobs(location: str, shift: Shift) -> None:
    """Until cancelled."""
    for name in ("procrastinate", "psycopg"):  # they would tell of every job, and of an outage many times
        logging.getLogger(name).setLevel(logging.CRITICAL)
    me = asyncio.current_task()
    assert me
    while True:
        await shift.until_there_is_room()
        with suppress(ConnectorException, psycopg.Error):
            await _work_jobs(location, shift)
        if me.cancelling():  # stopping without a database raises that error in place of the cancellation
            raise asyncio.CancelledError
        log.warning("dispatch lost the database, and starts again")
        await asyncio.sleep(RESTART_SECONDS)


async def _work_jobs(location: str, shift: Shift) -> None:
    connector = procrastinate.PsycopgConnector(
        conninfo=conninfo_of(location), min_size=0, max_size=2, timeout=CONNECT_SECONDS, configure=_configure
    )
    app = procrastinate.App(connector=connector)

    @app.task(name=TASK)
    async def take_a_run() -> None:
        await shift.take(most=1)
        await shift.until_there_is_room()  # meanwhile the next job is left to others

    await connector.open_async()
    try:
        await app.run_worker_async(
            concurrency=1,
            delete_jobs="always",
            fetch_job_polling_interval=POLL_SECONDS,
            shutdown_graceful_timeout=0,
            install_signal_handlers=False,
        )
    finally:
        await connector.close_async()


async def _configure(connection: psycopg.AsyncConnection) -> None:
    await connection.set_autocommit(True)
    # A job that a crash takes back is only done again, so no start need wait for the disk.
    await connection.execute(f"SET search_path = {SCHEMA}; SET synchronous_commit = off")
