from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, group

cli = group()


@cli.command()
def init(
    manifest: Annotated[
        bool, typer.Option("--manifest", help="Only print the Slack app's manifest.")
    ] = False,
) -> None:
    """Add the bot to Slack, Telegram or Discord, step by step.

    It checks and saves the tokens, pairs the first admin, and sends a test message. It can be run again.
    """
    from gateway.cli.actions import setup

    (setup.print_manifest if manifest else setup.init)()


@cli.command()
def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also ask the platforms and providers.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the installation, and say how to mend what fails."""
    from gateway.cli.actions import doctor

    doctor.doctor(live=live, as_json=as_json)
