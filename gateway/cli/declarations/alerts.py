from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, Limit, group

cli = group()
routes = group("Where alerts go.")
receipts = group("What became of each message.")
cli.add_typer(routes, name="routes")
cli.add_typer(receipts, name="receipts", no_args_is_help=False, invoke_without_command=True)


def _option(metavar: str, summary: str) -> object:
    return typer.Option(metavar=metavar, help=summary)


Name = Annotated[str, typer.Argument(metavar="NAME")]
DeliveryId = Annotated[str, typer.Argument(metavar="ID")]
Events = Annotated[str | None, _option("A,B", "Only these events, such as run.failed or 'run.*'.")]
Severity = Annotated[str | None, _option("S", "At least info, warning or error.")]
Kinds = Annotated[str | None, _option("A,B", "Only runs of these kinds.")]
Projects = Annotated[str | None, _option("A,B", "Only runs of these projects.")]
Origins = Annotated[str | None, _option("A,B", "Only runs asked on these platforms, or by cli or api.")]
Askers = Annotated[str | None, _option("A,B", "Only these people's runs.")]


def _given(context: typer.Context) -> dict[str, object]:
    """The parameters have the names of the request's fields."""
    return {name: value for name, value in context.params.items() if value is not None and name != "as_json"}


@routes.command("list")
def list_routes(as_json: AsJson = False) -> None:
    """List the routes of the file and the stored ones."""
    from gateway.cli.actions import alerts

    alerts.list_routes(as_json=as_json)


@routes.command()
def add(
    context: typer.Context,
    name: Name,
    to: Annotated[str, _option("TARGET", "A chat such as telegram:-100123, webhook:URL or apprise:URL.")],
    events: Events = None,
    severity: Severity = None,
    kinds: Kinds = None,
    projects: Projects = None,
    origins: Origins = None,
    askers: Askers = None,
    group_seconds: Annotated[
        int | None, _option("N", "Send what arrives in this time as one message.")
    ] = None,
    quiet_hours: Annotated[str | None, _option("HOURS", "Hold alerts in hours such as 22:00-07:00.")] = None,
    timezone: Annotated[str | None, _option("ZONE", "The time zone of the quiet hours.")] = None,
    content: Annotated[bool, typer.Option(help="Tell question, asker and answer, or the bare fact.")] = True,
    include_private: Annotated[
        bool, typer.Option("--include-private", help="Tell private runs in full.")
    ] = False,
    fallback: Annotated[str | None, _option("NAME", "The route for what this one cannot deliver.")] = None,
    as_json: AsJson = False,
) -> None:
    """Store a route. A running gateway uses it at once."""
    from gateway.cli.actions import alerts

    alerts.add_route(_given(context), as_json=as_json)


@routes.command()
def remove(name: Name, as_json: AsJson = False) -> None:
    """Remove a stored route."""
    from gateway.cli.actions import alerts

    alerts.remove_route(name, as_json=as_json)


@routes.command("test")
def send_test(name: Name, as_json: AsJson = False) -> None:
    """Send a real message on a route, and print its receipt."""
    from gateway.cli.actions import alerts

    alerts.test_route(name, as_json=as_json)


@routes.command()
def explain(
    event: Annotated[str, typer.Argument(metavar="EVENT")],
    run: Annotated[str | None, _option("ID", "As if it were about this run.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show where an event such as run.failed would go now, and why. Nothing is sent."""
    from gateway.cli.actions import alerts

    alerts.explain(event, run, as_json=as_json)


@cli.command()
def silence(
    context: typer.Context,
    duration: Annotated[str | None, typer.Argument(metavar="[TIME]", help="Such as 2h or 30m.")] = None,
    routes: Annotated[
        str | None, typer.Option("--routes", "--route", metavar="A,B", help="Only these routes.")
    ] = None,
    events: Events = None,
    severity: Severity = None,
    kinds: Kinds = None,
    projects: Projects = None,
    origins: Origins = None,
    askers: Askers = None,
    reason: Annotated[str | None, _option("TEXT", "Shown beside the silence.")] = None,
    end: Annotated[str | None, _option("ID", "End this silence now.")] = None,
    as_json: AsJson = False,
) -> None:
    """Hold alerts back for a time. With nothing more, list the silences."""
    from gateway.cli.actions import alerts

    if end is not None:
        alerts.end_silence(end, as_json=as_json)
    elif _given(context) in ({}, {"duration": "list"}):
        alerts.list_silences(as_json=as_json)
    else:
        alerts.silence(_given(context), as_json=as_json)


@receipts.callback()
def list_receipts(
    context: typer.Context,
    run: Annotated[str | None, _option("ID", "Only this run's messages.")] = None,
    route: Annotated[str | None, _option("NAME", "Only this route's messages.")] = None,
    state: Annotated[str | None, _option("S", "Only receipts in this state.")] = None,
    limit: Limit = 50,
    as_json: AsJson = False,
) -> None:
    if context.invoked_subcommand is None:
        from gateway.cli.actions import alerts

        alerts.list_receipts(run, route, state, limit, as_json=as_json)


@receipts.command()
def resend(delivery: DeliveryId, as_json: AsJson = False) -> None:
    """Send an uncertain or refused message again. One that may be a repeat says so."""
    from gateway.cli.actions import alerts

    alerts.resend(delivery, as_json=as_json)


@receipts.command()
def mark_delivered(delivery: DeliveryId, as_json: AsJson = False) -> None:
    """Record that an uncertain message did arrive."""
    from gateway.cli.actions import alerts

    alerts.mark_delivered(delivery, as_json=as_json)


@receipts.command()
def dismiss(delivery: DeliveryId, as_json: AsJson = False) -> None:
    """End the warning about a message. It stays uncertain or refused, and is not sent again."""
    from gateway.cli.actions import alerts

    alerts.dismiss(delivery, as_json=as_json)
