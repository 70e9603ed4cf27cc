from pathlib import Path
from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, group

File = Annotated[str, typer.Argument(metavar="FILE", help="JSON Lines, or - for standard input.")]
Model = Annotated[
    str | None, typer.Option(metavar="NAME", help="Judge with this model, or with none, not the verifier.")
]

cli = group()
evaluations = group("Measure how well the product does.")
cli.add_typer(evaluations, name="eval")


@cli.command()
def verify(file: File, model: Model = None, as_json: AsJson = False) -> None:
    """Check claims against their passages.

    Each line is like {"id": "a", "claim": "...", "passage": "..."}.
    """
    from gateway.cli.actions import claims

    claims.verify(file, model, as_json=as_json)


@evaluations.command("claims")
def evaluate_claims(file: File, model: Model = None, as_json: AsJson = False) -> None:
    """Measure the claim check on labelled claims.

    Each line is like {"claim": "...", "passage": "...", "supported": true}. "source" may name its set.
    """
    from gateway.cli.actions import claims

    claims.evaluate(file, model, as_json=as_json)


@evaluations.command("tasks")
def evaluate_tasks(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A TOML file of tasks, or sqlite3-doc for the shipped ones.")
    ],
    library: Annotated[
        str | None, typer.Option("--library", "--in", metavar="NAME", help="Read only this library.")
    ] = None,
    corpus: Annotated[Path | None, typer.Option(metavar="DIR", help="Read only this folder.")] = None,
    site: Annotated[str | None, typer.Option(metavar="DOMAIN", help="Search only this site.")] = None,
    depth: Annotated[
        str | None, typer.Option(metavar="D", help="brief, balanced (the default) or deep.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model for every role, or none.")
    ] = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="Run only the tasks with this tag.")] = None,
    as_json: AsJson = False,
) -> None:
    """Ask questions whose answers are known, and score the reports.

    Without --library or --corpus, the web is searched. Exits with 1 if a score misses its target.
    """
    from gateway.cli.actions import tasks

    flags = {"in": library, "site": site, "depth": depth, "model": model}
    given = {name: value for name, value in flags.items() if value is not None}
    tasks.evaluate(file, tag, given, corpus, as_json=as_json)
