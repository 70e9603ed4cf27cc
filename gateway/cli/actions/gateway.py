import asyncio
import gc
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import structlog

from adapters.terminal import ACCOUNT, TerminalAdapter
from config.addresses import TERMINAL
from config.clock import SystemClock
from config.phrases import say
from gateway.chat import errands
from gateway.cli.running import Exit, Shell, action
from gateway.serving import Gateway, serving
from storage.runs import queries
from storage.runs.events import RUNS_CHANGED
from storage.runs.model import ACTIVE, Status
from storage.runs.tables import runs
from storage.transactions import Reader

DELIVERY_PATIENCE_SECONDS = 30  # a platform that is down is retried for a day, which no script waits for
_OURS_AT_WORK = (runs.c.asker == str(ACCOUNT), runs.c.status.in_(ACTIVE))
_SUBCOMMAND = re.compile(r"(?:/footnotes\s+|/)(\w+)", re.IGNORECASE)
_ABOUT_RESULTS = ("approve", "resume", "show", "runs", "receipts")
_ABOUT_WORK = ("cancel", "status")

log = structlog.get_logger()


@action(log_level="info")
async def serve(shell: Shell) -> Exit:
    with suppress(asyncio.CancelledError):  # being told to stop is how a service ends
        async with serving(shell.configuration, SystemClock(), TerminalAdapter(reads_input=False)) as gateway:
            platforms = [name for name in gateway.app.services.adapters if name != TERMINAL]
            log.info(
                "serving", url=gateway.url, platforms=",".join(platforms), home=str(shell.configuration.home)
            )
            for notice in (*gateway.notices, *([] if platforms else [say("cli.no_platform")])):
                shell.console.remark(notice)
            gc.freeze()  # collecting all that start-up made would stall the loop in mid-burst
            await asyncio.Event().wait()
    return Exit.DONE


@action()
async def chat(shell: Shell) -> Exit:
    terminal, clock = TerminalAdapter(reads_input=True), SystemClock()
    began, is_interactive = clock.now(), sys.stdin is not None and sys.stdin.isatty()
    if is_interactive:
        shell.console.remark(say("cli.chat_welcome"))
    async with serving(shell.configuration, clock, terminal, needs_http=False) as gateway:
        for notice in gateway.notices:
            shell.console.remark(notice)
        if not is_interactive:
            terminal.before_each_line = partial(_until_its_turn, shell, gateway)
        await terminal.input_ended()
        if is_interactive:
            return Exit.DONE
        await _until_all_is_done(shell, gateway)
        ours = await gateway.app.database.read(
            queries.matching, runs.c.origin == TERMINAL, runs.c.created_at >= began
        )
        statuses = {run.status for run in ours if not run.parent_id}
        for run in ours:
            if run.status is Status.WAITING:
                shell.console.remark(say("cli.waits_at_gate", run=run.id))
        if statuses & {Status.FAILED, Status.WAITING}:
            return Exit.FAILED if Status.FAILED in statuses else Exit.AT_A_GATE
        return Exit.WRONG_CALL if gateway.inbox.refused[TERMINAL] or terminal.lines_refused else Exit.DONE


async def _until_its_turn(shell: Shell, gateway: Gateway, line: str) -> None:
    """A script cannot look before it types, so each line waits for what it needs of those above it."""
    word = named[1].lower() if (named := _SUBCOMMAND.match(line)) else ""
    if word in _ABOUT_RESULTS:
        await _until_all_is_done(shell, gateway)
    elif word not in _ABOUT_WORK:
        is_full = gateway.app.services.runs.is_full
        await _until_no(lambda reader: _is_filling_a_library(reader) or is_full(reader), gateway)


def _is_busy(reader: Reader) -> bool:
    return queries.exists(reader, *_OURS_AT_WORK) or bool(errands.outstanding(reader))


def _is_filling_a_library(reader: Reader) -> bool:
    """The next line of a script may well ask about these pages."""
    return queries.exists(reader, *_OURS_AT_WORK, runs.c.kind.in_(("crawl", "library")))


async def _until_no(is_so: Callable[[Reader], bool], gateway: Gateway) -> None:
    database = gateway.app.database
    with database.wakeups.listen(RUNS_CHANGED) as changes:
        while await database.read(is_so):
            await changes.wait()


async def _until_all_is_done(shell: Shell, gateway: Gateway) -> None:
    await _until_no(_is_busy, gateway)
    await gateway.outbox.settled(TERMINAL)
    try:
        async with asyncio.timeout(DELIVERY_PATIENCE_SECONDS):
            await asyncio.gather(*map(gateway.outbox.settled, gateway.app.services.adapters))
    except TimeoutError:
        shell.console.remark(say("cli.deliveries_pending"))
