"""Runs that this process works itself, beside a gateway or without one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from config.errors import Conflict, Invalid
from config.phrases import say
from gateway.app import App
from gateway.chat.root_message import Standing, state_of
from gateway.cli.actions.history import present
from gateway.cli.operator import operator
from gateway.cli.output import Output
from gateway.cli.running import Exit, Shell, action
from gateway.presenters import presenter_of
from gateway.runs import foreground
from gateway.runs.snapshot import Snapshot
from gateway.vault.keeping import catch_up
from notifications import receipts
from storage.runs import queries
from storage.runs.gates import Verdict
from storage.runs.model import Run, Status
from storage.transactions import Reader, Transaction

_EXITS = {Status.COMPLETED: Exit.DONE, Status.PARTIAL: Exit.DONE, Status.WAITING: Exit.AT_A_GATE}


async def start_and_work(
    shell: Shell, app: App, resolve: Callable[[Reader], Snapshot], output: Output, *, as_json: bool
) -> Exit:
    for warning in shell.configuration.warnings:
        shell.console.remark(warning)

    def create(tx: Transaction) -> Run:
        return app.services.runs.create(tx, resolve(tx).asked_by(operator()))

    return await _work(shell, app, create, output, as_json=as_json)


@action()
async def resume(shell: Shell, run_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:

        def go_on(tx: Transaction) -> Run:
            run = queries.get(tx, run_id)
            is_ownerless = run.status in (Status.QUEUED, Status.RUNNING) and not run.owner
            return run if is_ownerless else app.services.decisions.resume(tx, run_id, operator())

        before = await app.database.read(queries.get, run_id)
        await app.runner.reclaim()
        after = await app.database.read(queries.get, run_id)
        if after.status is Status.INTERRUPTED is not before.status and after.detail:
            # Nobody has been told yet which call is in doubt, so this is not their word to pay again.
            shell.console.remark(after.detail)
            raise Conflict(say("cli.resume_again", run=run_id))
        return await _work(shell, app, go_on, Output(), as_json=as_json)


@action()
async def approve(shell: Shell, run_id: str, note: str | None, *, reject: bool, as_json: bool) -> Exit:
    if reject and note is not None:
        raise Invalid(say("cli.revise_or_reject"))
    verdict: Verdict = "reject" if reject else "approve" if note is None else "revise"
    async with shell.app() as app:

        def decide(tx: Transaction) -> Run:
            return app.services.decisions.decide(tx, run_id, operator(), verdict, note)

        status = await _work(shell, app, decide, Output(), as_json=as_json)
    return Exit.DONE if reject else status


async def _work(
    shell: Shell, app: App, enqueue: Callable[[Transaction], Run], output: Output, *, as_json: bool
) -> Exit:
    run = await see_through(shell, app, enqueue)
    await present(shell, app, run.id, output, as_json=as_json, just_ran=True)
    if trouble := await catch_up(app):
        shell.console.remark(trouble)
    waiting, _ = await app.database.read(receipts.page, run=run.id, state="requested")
    if waiting and not await app.database.read(app.member.leader):
        shell.console.remark(say("cli.alerts_wait_for_gateway"))
    return _EXITS.get(run.status, Exit.FAILED)


async def see_through(shell: Shell, app: App, enqueue: Callable[[Transaction], Run]) -> Run:
    """Work the run that `enqueue` queues until it ends or waits for a person. Ctrl-C cancels it."""
    console, run = shell.console, await app.database.write(foreground.claimed, app.runner, enqueue)
    console.remark(say("cli.started", kind=presenter_of(run).label(run), run=run.id))
    for remark in presenter_of(run).remarks(run):
        console.remark(remark)
    told = run.stage

    async def tell_progress(run: Run) -> None:
        nonlocal told
        if run.stage != told:
            console.remark(state_of(run, Standing(app.clock.now())))
            told = run.stage

    try:
        await foreground.work(app.database, app.runner, run, tell_progress)
    except asyncio.CancelledError:
        with suppress(Conflict):
            await app.database.write(app.services.runs.cancel, run.id, operator())
            console.remark(say("chat.now_cancelled", run=run.id))
        raise
    return await app.database.read(queries.get, run.id)
