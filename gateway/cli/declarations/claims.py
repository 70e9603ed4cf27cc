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
