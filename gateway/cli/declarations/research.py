from pathlib import Path
from typing import Annotated, Any

import typer

from gateway.cli.declarations.common import AsJson, group

cli = group()


def _option(*names: str, metavar: str, says: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=says, show_default=False)


@cli.command()
def research(
    question: Annotated[
        list[str], typer.Argument(metavar="QUESTION", help="Chat's name:value options work in it too.")
    ],
    depth: Annotated[str | None, _option(metavar="D", says="brief, balanced (the default) or deep.")] = None,
    library: Annotated[
        str | None, _option("--library", "--in", metavar="NAME", says="Read only this library.")
    ] = None,
    corpus: Annotated[Path | None, _option(metavar="DIR", says="Read only this folder.")] = None,
    files: Annotated[
        str | None, _option(metavar="A,B", says="Only these files of the library or folder.")
    ] = None,
    site: Annotated[str | None, _option(metavar="DOMAIN", says="Search only this site.")] = None,
    provider: Annotated[str | None, _option(metavar="NAME", says="Search only with this provider.")] = None,
    web: Annotated[
        bool | None, typer.Option(help="Search the web as well as the folder.", show_default=False)
    ] = None,
    max_sources: Annotated[
        str | None, _option("--max-sources", "--sources", metavar="N", says="Read at most this many sources.")
    ] = None,
    max_rounds: Annotated[
        str | None, _option("--max-rounds", "--rounds", metavar="N", says="At most this many extra rounds.")
    ] = None,
    time: Annotated[str | None, _option(metavar="10m", says="Report what there is after this long.")] = None,
    lang: Annotated[str | None, _option(metavar="CODE", says="The report's language.")] = None,
    topic_seeds: Annotated[
        list[str] | None,
        _option("--topic-seed", "--topic-seeds", metavar="TEXT", says="A topic to cover. Repeatable."),
    ] = None,
    outline: Annotated[
        list[str] | None, _option(metavar="HEADING", says="A section of the report. Repeatable.")
    ] = None,
    thin: Annotated[
        bool, typer.Option("--thin", help="Accept a deep report from fewer than 3 sources.")
    ] = False,
    offline: Annotated[
        bool, typer.Option("--offline", help="Refuse if anything would leave this machine.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not wait for the plan to be approved.")
    ] = False,
    form: Annotated[
        str | None, _option("--format", metavar="F", says="md, html or json. By default, FILE's ending.")
    ] = None,
    output: Annotated[
        Path | None, _option("--output", "-o", metavar="FILE", says="Write the report here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Research one question, and print its report."""
    from gateway.cli.actions import research

    flags = {
        "depth": depth,
        "in": library,
        "files": files,
        "site": site,
        "provider": provider,
        "web": web,
        "sources": max_sources,
        "rounds": max_rounds,
        "time": time,
        "lang": lang,
        "topic_seeds": topic_seeds,
        "outline": outline,
        "thin": thin or None,
        "offline": offline or None,
        "plan": False if yes else None,
        "format": form,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    research.research(" ".join(question), given, corpus, output, as_json=as_json)
