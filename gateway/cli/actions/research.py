"""Runs that this process works itself, beside a gateway or without one."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from config.errors import Conflict
from config.phrases import say
from gateway.app import App
from gateway.chat.grammar import plainly, split_options
from gateway.chat.views.progress import Standing, kind_of, state_of
from gateway.cli.actions.history import present
from gateway.cli.operator import operator
from gateway.cli.output import Output
from gateway.cli.running import Exit, Shell, action
from gateway.home import running_gateway
from gateway.runs.request import ResearchRequest
from gateway.runs.snapshot import resolve
from notifications import receipts
from research.sources import library_names
from storage.runs import life, queries
from storage.runs.events import RUNS_CHANGED
from storage.runs.model import ENDED, Run, Status
from storage.transactions import Transaction


@action()
async def research(
    shell: Shell,
    text: str,
    flags: Mapping[str, object],
    corpus: Path | None,
    file: Path | None,
    *,
    as_json: bool,
) -> Exit:
    question, options = split_options(plainly(text), library_names())
    fields = {"question": question, **options, **flags}
    request = ResearchRequest.read(fields)
    output = Output.chosen(request.format if "format" in fields else None, file)
    new = resolve(request, shell.configuration.settings, corpus=corpus).asked_by(operator())
    for warning in shell.configuration.warnings:
        shell.console.remark(warning)
    async with shell.app() as app:
        # Claimed as it is made, so that a gateway does not take it from the queue.
        run = await app.database.write(lambda tx: app.runner.claim(tx, life.create(tx, new)))
        return await _see_through(shell, app, run, output, as_json=as_json)


@action()
async def resume(shell: Shell, run_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:

        def claim(tx: Transaction) -> Run:
            run = queries.get(tx, run_id)
            if run.status is not Status.QUEUED:
                raise Conflict(say("cli.cannot_resume", run=run.id, status=say(f"status.{run.status}")))
            return app.runner.claim(tx, run)

        await app.runner.reclaim()
        return await _see_through(shell, app, await app.database.write(claim), Output(), as_json=as_json)


async def _see_through(shell: Shell, app: App, run: Run, output: Output, *, as_json: bool) -> Exit:
    console = shell.console
    console.remark(say("cli.started", kind=kind_of(run), run=run.id))
    progress = asyncio.create_task(_tell_progress(shell, app, run))
    try:
        await app.runner.advance(run)
    except asyncio.CancelledError:
        with suppress(Conflict):
            await app.database.write(app.services.runs.cancel, run.id, operator())
            console.remark(say("chat.now_cancelled", run=run.id))
        raise
    finally:
        progress.cancel()
    run = await present(shell, app, run.id, output, as_json=as_json)
    waiting, _ = await app.database.read(receipts.page, run=run.id, state="requested")
    if waiting and not running_gateway(shell.configuration.home):
        console.remark(say("cli.alerts_wait_for_gateway"))
    return Exit.DONE if run.status in (Status.COMPLETED, Status.PARTIAL) else Exit.FAILED


async def _tell_progress(shell: Shell, app: App, run: Run) -> None:
    told = run.stage
    with app.database.wakeups.listen(RUNS_CHANGED) as changes:
        while (run := await app.database.read(queries.get, run.id)).status not in ENDED:
            if run.stage != told:
                shell.console.remark(state_of(run, Standing(app.clock.now())))
                told = run.stage
            await changes.wait()
