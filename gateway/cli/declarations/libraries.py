from typing import Annotated

import typer

from gateway.cli.declarations.common import AsJson, group

cli = group()
library = group("Collections of files and sites to research in.")
projects = group("Projects: their settings, libraries and channels. Alone, it lists them.")
cli.add_typer(library, name="library")
cli.add_typer(projects, name="projects", invoke_without_command=True, no_args_is_help=False)

Name = Annotated[str, typer.Argument(metavar="NAME")]
LocalOnly = Annotated[bool | None, typer.Option(help="Let no remote model read it.", show_default=False)]
Channels = Annotated[
    str | None, typer.Option(metavar="A,B", help="Only these chats may read it, as slack:C012; or everyone.")
]
Project = Annotated[str | None, typer.Option(metavar="NAME", help="The project that it belongs to.")]


@library.command()
def add(
    name: Name,
    sources: Annotated[list[str], typer.Argument(metavar="PATH_OR_URL...")],
    max_pages: Annotated[
        int | None, typer.Option(metavar="N", help="Of each site. By default, as many as a library may have.")
    ] = None,
    delay_ms: Annotated[int | None, typer.Option(metavar="N", help="Between requests to a site.")] = None,
    local_only: LocalOnly = None,
    channels: Channels = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Add files, folders or sites to a library. A new name makes a new library."""
    from gateway.cli.actions import libraries

    terms = libraries.Terms(local_only, channels, project)
    libraries.add(name, sources, terms, max_pages, delay_ms, as_json=as_json)


@library.command("list")
def list_libraries(as_json: AsJson = False) -> None:
    """List the libraries."""
    from gateway.cli.actions import libraries

    libraries.list_libraries(as_json=as_json)


@library.command()
def search(
    name: Name,
    words: Annotated[list[str], typer.Argument(metavar="WORDS...")],
    limit: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="Show at most this many.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Show the files that match best, each with a passage."""
    from gateway.cli.actions import libraries

    libraries.search(name, " ".join(words), limit, as_json=as_json)


@library.command()
def refresh(name: Name, as_json: AsJson = False) -> None:
    """Read what has changed in a library's files, folders and sites."""
    from gateway.cli.actions import libraries

    libraries.refresh(name, as_json=as_json)


@library.command("set")
def set_library(
    name: Name,
    local_only: LocalOnly = None,
    channels: Channels = None,
    project: Project = None,
    as_json: AsJson = False,
) -> None:
    """Change who may read a library, or its project."""
    from gateway.cli.actions import libraries

    libraries.set_terms(name, libraries.Terms(local_only, channels, project), as_json=as_json)


@library.command()
def remove(
    name: Name,
    source: Annotated[str | None, typer.Argument(metavar="[PATH_OR_URL]")] = None,
    as_json: AsJson = False,
) -> None:
    """Remove a library, or one thing that was added to it."""
    from gateway.cli.actions import libraries

    libraries.remove(name, source, as_json=as_json)


@projects.callback()
def _alone(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_projects(as_json)


@projects.command("list")
def list_projects(as_json: AsJson = False) -> None:
    """List the projects."""
    from gateway.cli.actions import libraries

    libraries.list_projects(as_json=as_json)


@projects.command("set")
def set_project(
    name: Name,
    settings: Annotated[
        list[str] | None, typer.Argument(metavar="SETTING:VALUE...", help="Such as library:docs depth:brief.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Change a project's settings, and make it if it is new."""
    from gateway.cli.actions import libraries

    libraries.set_project(name, " ".join(settings or ()), as_json=as_json)


@projects.command("remove")
def remove_project(name: Name, as_json: AsJson = False) -> None:
    """Remove a project. Its channels and libraries go back to the default one."""
    from gateway.cli.actions import libraries

    libraries.remove_project(name, as_json=as_json)
