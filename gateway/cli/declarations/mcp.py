from typing import Annotated

import typer

from gateway.cli.declarations.common import group

cli = group()


@cli.command()
def mcp(
    http: Annotated[
        bool, typer.Option("--http", help="Serve streamable HTTP, to callers that have a token.")
    ] = False,
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Serve HTTP here, and not at 127.0.0.1:8471.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Serve HTTP under this name too. May be repeated."),
    ] = None,
) -> None:
    """Serve other agents over MCP. The research, read and crawl tools are offered on standard input."""
    from gateway.cli.actions import mcp

    mcp.serve(listen, allow_host or [], over_http=http or bool(listen or allow_host))
