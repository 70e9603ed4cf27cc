from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, group

cli = group()


@cli.command()
def status(
    job: Annotated[str | None, typer.Option(metavar="ID", help="Only this run and its workers.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep it up to date until Ctrl-C.")] = False,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="First ask providers for their balances.")
    ] = False,
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="en or ar. By default, chat.language.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show queues, failures, usage and balances. It reads what is stored, and calls nobody."""
    from gateway.cli.actions import status

    status.status(job, lang, watch=watch, refresh=refresh, as_json=as_json)


@cli.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite FILE if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Back up to a zip file. It holds the database, instructions and playbooks. The gateway may run."""
    from gateway.cli.actions import operating

    operating.back_up(file, replace=replace, as_json=as_json)


@cli.command()
def restore(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Set the present data aside.")] = False,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="With no FILE: the database was restored by another tool.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Bring a backup back, while the gateway is stopped. What it had under way waits for a person."""
    from gateway.cli.actions import operating

    operating.restore(file, replace=replace, in_place=in_place, as_json=as_json)


@cli.command()
def compact() -> None:
    """Remove every trace of deleted runs. It rewrites the SQLite file, while the gateway is stopped."""
    from gateway.cli.actions import operating

    operating.compact()
