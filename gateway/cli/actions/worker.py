import asyncio
import gc
from contextlib import suppress

import structlog

from config.clock import SystemClock
from gateway.cli.running import Exit, Shell, action
from gateway.working import as_a_worker

log = structlog.get_logger()


@action(log_level="info")
async def work(shell: Shell) -> Exit:
    with suppress(asyncio.CancelledError):  # being told to stop is how a service ends
        async with as_a_worker(shell.configuration, SystemClock()) as app:
            log.info(
                "working", at_once=app.configuration.settings.runs.at_once, home=str(app.configuration.home)
            )
            for warning in app.configuration.warnings:
                shell.console.remark(warning)
            gc.freeze()
            await asyncio.Event().wait()
    return Exit.DONE
