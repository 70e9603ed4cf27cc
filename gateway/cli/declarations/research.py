from pathlib import Path
from typing import Annotated, Any

import typer

from gateway.cli.declarations.common import AsJson, group

cli = group()


def _option(*names: str, metavar: str, says: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=says, show_default=False)


@cli.command(
    "swarm", help="Put several researchers on one question. `compare A, B, C on X, Y` gives a table."
)
@cli.command()
def research(
    context: typer.Context,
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
        bool | None, typer.Option(help="Search the web, or read only the links.", show_default=False)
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
    model: Annotated[str | None, _option(metavar="NAME", says="The model for every role, or none.")] = None,
    budget: Annotated[str | None, _option(metavar="USD", says="Spend at most this.")] = None,
    mode: Annotated[str | None, _option(metavar="M", says="arxiv or novel.")] = None,
    story: Annotated[str | None, _option(metavar="S", says="With novel: fiction or nonfiction.")] = None,
    category: Annotated[
        str | None, _option(metavar="NAME", says="With arxiv: a category such as cs.DB.")
    ] = None,
    playbook: Annotated[str | None, _option(metavar="NAME", says="Follow this playbook.")] = None,
    workers: Annotated[str | None, _option(metavar="N", says="A swarm's researchers, 2 to 8.")] = None,
    plan: Annotated[
        bool | None, typer.Option(help="Wait for the plan's approval.", show_default=False)
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Wait for a person to approve the report.")
    ] = False,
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
        str | None,
        _option("--format", metavar="F", says="md, html, docx, json or bib. By default, FILE's ending."),
    ] = None,
    output: Annotated[
        Path | None, _option("--output", "-o", metavar="FILE", says="Write the report here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Research one question, and print its report."""
    from gateway.cli.actions import research

    flags = {
        "kind": context.info_name,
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
        "plan": False if yes else plan,
        "review": review or None,
        "model": model,
        "budget": budget,
        "mode": mode,
        "story": story,
        "category": category,
        "playbook": playbook,
        "workers": workers,
        "format": form,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    research.research(" ".join(question), given, corpus, output, as_json=as_json)


@cli.command()
def crawl(
    url: str,
    max_pages: Annotated[
        str | None, _option("--max-pages", "--pages", metavar="N", says="At most this many pages.")
    ] = None,
    max_depth: Annotated[
        str | None, _option("--max-depth", "--depth", metavar="N", says="Follow this many links.")
    ] = None,
    delay_ms: Annotated[str | None, _option(metavar="N", says="The least time between requests.")] = None,
    into: Annotated[str | None, _option(metavar="LIBRARY", says="Add the pages to this library.")] = None,
    any_site: Annotated[bool, typer.Option("--any-site", help="Follow links to other sites too.")] = False,
    output: Annotated[
        Path | None, _option("--output", "-o", metavar="FILE", says="Write the index here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Crawl a site, and print the index of its pages."""
    from gateway.cli.actions import research

    flags = {"url": url, "pages": max_pages, "depth": max_depth, "delay_ms": delay_ms, "into": into}
    research.crawl(flags | {"one_site": not any_site}, output, as_json=as_json)
