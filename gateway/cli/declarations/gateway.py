from gateway.cli.declarations.common import AsJson, group

cli = group()
config = group("The configuration.")
cli.add_typer(config, name="config")


@cli.command()
def chat() -> None:
    """Run the gateway, with a chat in this terminal.

    With piped input it takes a command a line, prints the reports and exits.
    """
    from gateway.cli.actions import gateway

    gateway.chat()


@cli.command()
def serve() -> None:
    """Run the gateway as a service."""
    from gateway.cli.actions import gateway

    gateway.serve()


@cli.command()
def worker() -> None:
    """Work runs for the gateways on the same PostgreSQL."""
    from gateway.cli.actions import worker

    worker.work()


@config.command()
def check(as_json: AsJson = False) -> None:
    """Validate the settings and secrets, and say where they come from."""
    from gateway.cli.actions import configuration

    configuration.check(as_json=as_json)
