from gateway.cli.declarations.common import AsJson, group

cli = group()


@cli.command()
def panel(as_json: AsJson = False) -> None:
    """Print a link that signs you in to the web panel. It works once, for ten minutes, as an admin."""
    from gateway.cli.actions import panel

    panel.invite(as_json=as_json)
