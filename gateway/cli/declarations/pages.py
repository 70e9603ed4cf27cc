from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, group

cli = group()
cache = group("The pages that were fetched lately.")
cli.add_typer(cache, name="cache")


@cli.command()
def fetch(
    url: str,
    offset: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Print up to 16,000 characters from here.")
    ] = None,
    outline: Annotated[bool, typer.Option("--outline", help="List the headings.")] = False,
    chunks: Annotated[bool, typer.Option("--chunks", help="List the chunks.")] = False,
    chunk: Annotated[int | None, typer.Option(min=1, metavar="N", help="Print this chunk.")] = None,
    digest: Annotated[bool, typer.Option("--digest", help="Print the main passages.")] = False,
    about: Annotated[str, typer.Option(metavar="WORDS", help="Print a digest about these words.")] = "",
    save: Annotated[bool, typer.Option("--save", help="Save the text in the data folder.")] = False,
    screenshot: Annotated[
        bool, typer.Option("--screenshot", help="Save a picture of the page there.")
    ] = False,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ask the site even if the page is cached.")] = False,
    as_json: AsJson = False,
) -> None:
    """Read one page, and print its clean text."""
    from gateway.cli.actions import pages

    view = pages.View(offset, outline, chunks, chunk, digest or bool(about), about, save, screenshot)
    pages.fetch(url, view, fresh=fresh, as_json=as_json)


@cli.command()
def extract(
    files: Annotated[list[str], typer.Argument(metavar="FILE...")],
    as_json: AsJson = False,
) -> None:
    """Print the clean text of HTML, PDF and other files."""
    from gateway.cli.actions import pages

    pages.extract(files, as_json=as_json)


@cache.command()
def clear(place: Annotated[str, typer.Argument(metavar="URL|DOMAIN")], as_json: AsJson = False) -> None:
    """Forget one page, or every page of a domain and its subdomains."""
    from gateway.cli.actions import pages

    pages.clear_cache(place, as_json=as_json)
