from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, group

cli = group()
tokens = group("Tokens for the API, the panel and MCP.")
cli.add_typer(tokens, name="tokens")


@tokens.command()
def issue(
    holder: Annotated[
        str, typer.Argument(metavar="HOLDER", help="An account such as slack:U012AB3CD, or a program's name.")
    ],
    label: Annotated[str, typer.Option(metavar="TEXT", help="What it is for.")] = "",
    days: Annotated[int | None, typer.Option(metavar="N", help="Let it expire after this many days.")] = None,
    admin: Annotated[
        bool, typer.Option("--admin", help="Make a program an admin, and not a member.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Issue a token and print its secret, this once."""
    from gateway.cli.actions import tokens

    tokens.issue(holder, label, days, admin=admin, as_json=as_json)


@tokens.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens that have not expired, without their secrets."""
    from gateway.cli.actions import tokens

    tokens.list_tokens(as_json=as_json)


@tokens.command()
def revoke(token: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False) -> None:
    """Revoke a token, which ends its streams and its sign-ins too."""
    from gateway.cli.actions import tokens

    tokens.revoke(token, as_json=as_json)
