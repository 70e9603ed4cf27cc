"""The command line. A command's declaration imports nothing heavy, so that `--help` is instant."""

import gc
from typing import Annotated

import typer

from gateway.cli.declarations import (
    alerts,
    claims,
    gateway,
    history,
    libraries,
    mcp,
    moving,
    operating,
    pages,
    panel,
    research,
    setup,
    tokens,
    web,
)
from gateway.cli.declarations.common import group

cli = group("Research with footnotes: cited reports in your team's chat.")
for commands in (
    gateway,
    setup,
    research,
    web,
    pages,
    libraries,
    history,
    alerts,
    operating,
    moving,
    panel,
    mcp,
    tokens,
    claims,
):
    cli.add_typer(commands.cli)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"footnotes {version('footnotes')}")
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.disable()  # importing makes no garbage, and looking for some is a sixth of start-up
    cli(prog_name="footnotes")
