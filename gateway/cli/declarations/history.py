from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, Limit, group

cli = group()
runs = group("Past and present runs.")
cli.add_typer(runs, name="runs")

RunId = Annotated[str, typer.Argument(metavar="ID")]


@runs.command("list")
def list_runs(
    status: Annotated[str | None, typer.Option(metavar="S", help="Only runs with this status.")] = None,
    archived: Annotated[bool, typer.Option("--archived", help="List the archive instead.")] = False,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    from gateway.cli.actions import history

    history.list_runs(status, limit, archived=archived, as_json=as_json)


@runs.command()
def show(run: RunId, as_json: AsJson = False) -> None:
    """Print a run's report, or where it stands."""
    from gateway.cli.actions import history

    history.show(run, as_json=as_json)


@runs.command()
def cancel(run: RunId, as_json: AsJson = False) -> None:
    """Stop a run, whichever process is working it."""
    from gateway.cli.actions import history

    history.cancel(run, as_json=as_json)


@runs.command()
def resume(run: RunId, as_json: AsJson = False) -> None:
    """Go on with a run that was interrupted, or whose process died."""
    from gateway.cli.actions import working

    working.resume(run, as_json=as_json)


@runs.command()
def approve(
    run: RunId,
    revise: Annotated[str | None, typer.Option(metavar="NOTE", help="Ask for this change instead.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="Reject it instead.")] = False,
    as_json: AsJson = False,
) -> None:
    """Approve the plan or the report at which a run waits."""
    from gateway.cli.actions import working

    working.approve(run, revise, reject=reject, as_json=as_json)


@runs.command()
def export(
    run: RunId,
    form: Annotated[
        str | None,
        typer.Option("--format", metavar="F", help="md, html, docx, json or bib. By default, FILE's ending."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Write a run's report as Markdown, HTML, Word, JSON or BibTeX."""
    from gateway.cli.actions import history

    history.export(run, form, output, as_json=as_json)


@runs.command()
def archive(
    run: RunId,
    undo: Annotated[bool, typer.Option("--undo", help="Take it out of the archive.")] = False,
    as_json: AsJson = False,
) -> None:
    """Hide a run from lists and from memory. Nothing is deleted."""
    from gateway.cli.actions import history

    history.archive(run, undo=undo, as_json=as_json)


@runs.command()
def delete(run: RunId, as_json: AsJson = False) -> None:
    """Delete a run and all that it made, for good."""
    from gateway.cli.actions import history

    history.delete(run, as_json=as_json)
