from pathlib import Path

from adapters.text import shortened
from config.clock import local_time
from config.errors import Invalid
from config.phrases import say
from config.spelling import not_a_choice
from gateway.app import App
from gateway.chat.root_message import Standing, state_of
from gateway.cli.operator import operator
from gateway.cli.output import Output
from gateway.cli.running import Exit, Shell, action
from gateway.operating import history
from gateway.presenters import presenter_of
from gateway.runs import browsing, reports
from storage.runs import files, queries
from storage.runs.model import Run, Status


@action()
async def list_runs(shell: Shell, status: str | None, limit: int, *, archived: bool, as_json: bool) -> Exit:
    if status and status.lower() not in list(Status):
        raise Invalid(not_a_choice(status, Status))
    wanted = browsing.Wanted(statuses=(Status(status.lower()),) if status else (), archived=archived)
    async with shell.app() as app:
        found, following = await app.database.read(browsing.page, operator(), wanted, limit=limit)
    zone = shell.configuration.settings.chat.timezone
    if as_json:
        shell.console.json({"items": [reports.summary_json(run) for run in found], "next": following})
    elif found:
        rows = [
            (r.id, r.status, local_time(r.created_at, zone), r.origin, shortened(r.question, 70))
            for r in found
        ]
        shell.console.table(say("cli.runs_header"), rows)
    else:
        shell.console.remark(say("cli.no_runs"))
    return Exit.DONE


@action()
async def show(shell: Shell, run_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        await present(shell, app, run_id, Output(), as_json=as_json)
    return Exit.DONE


@action()
async def cancel(shell: Shell, run_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        await app.runner.reclaim()  # nobody would finish cancelling a dead process's run
        run = await app.database.write(app.services.runs.cancel, run_id, operator())
        if as_json:
            shell.console.json(await app.database.read(reports.run_json, run.id))
        else:
            shell.console.say(say(f"chat.now_{run.status}", run=run.id))
    return Exit.DONE


@action()
async def export(shell: Shell, run_id: str, form: str | None, file: Path | None, *, as_json: bool) -> Exit:
    output = Output.chosen("json" if as_json else form, file)
    async with shell.app() as app:
        output.write(
            shell.console, run_id, (await app.database.read(reports.exported, run_id, output.form)).content
        )
    return Exit.DONE


@action()
async def archive(shell: Shell, run_id: str, *, undo: bool, as_json: bool) -> Exit:
    async with shell.app() as app:
        run = await app.database.write(history.archive, run_id, operator(), archived=not undo)
    if as_json:
        shell.console.json(reports.summary_json(run))
    else:
        shell.console.say(say("operating.unarchived" if undo else "operating.archived", run=run.id))
    return Exit.DONE


@action()
async def delete(shell: Shell, run_id: str, *, as_json: bool) -> Exit:
    async with shell.app() as app:
        remains = await history.delete(app.database, run_id, operator())
    if as_json:
        shell.console.json({"id": run_id, "deleted": True, "detail": remains.render()})
    else:
        shell.console.say(remains)
    return Exit.DONE


async def present(
    shell: Shell, app: App, run_id: str, output: Output, *, as_json: bool, just_ran: bool = False
) -> Run:
    console, read = shell.console, app.database.read
    run = await read(queries.get, run_id)
    if as_json:
        console.json(await read(reports.run_json, run.id))
    # What a failed run tried says what went wrong, and its whole log would bury that.
    in_short = run.status is Status.WAITING or (
        run.status is Status.FAILED and just_ran and output == Output()
    )
    if in_short:
        shown = await read(presenter_of(run).shown, run, console.language, in_a_chat=False)
        if shown and shown.in_full and not as_json:
            console.markdown(shown.in_full)
        if run.status is Status.WAITING:
            console.remark(say("cli.waits_at_gate", run=run.id))
    elif await read(files.read, run.id, files.RESULT):
        if output.file or not as_json:
            output.write(console, run.id, (await read(reports.exported, run.id, output.form)).content)
    elif not run.detail:
        console.remark(state_of(run, Standing(app.clock.now())))
    if run.detail:
        console.remark(run.detail)
    return run
