from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, group

cli = group()


@cli.command()
def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY")],
    provider: Annotated[str | None, typer.Option(metavar="NAME", help="Ask only this provider.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="Show that provider's results unfiltered.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=50, metavar="N", help="At most this many results.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search the web, and list the results."""
    from gateway.cli.actions import web

    web.search(" ".join(query), provider, limit, raw=raw, as_json=as_json)
