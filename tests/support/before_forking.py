"""Imported once, by the process that commands are forked from. It does what each of them would do first."""

import gc
from functools import cache
from importlib import import_module
from pathlib import Path

gc.disable()  # as the command itself does while it imports

ACTIONS = Path(__file__).parents[2] / "gateway" / "cli" / "actions"
ON_FIRST_USE = (
    "acquisition.extraction.html.page",
    "anyio._backends._asyncio",
    "apscheduler.schedulers.asyncio",
    "babel.dates",
    "bm25s",
    "jinja2",
    "storage.sqlite",
    "pytest",  # multiprocessing has each child import the parent's main module
)


def _import_everything():
    for path in ACTIONS.glob("[a-z]*.py"):
        import_module(f"gateway.cli.actions.{path.stem}")
    for name in ON_FIRST_USE:
        import_module(name)


def _fill_the_caches():
    from config.phrases import CATALOGUE, entries
    from config.tls import trusting_context
    from gateway.cli import cli

    for path in CATALOGUE.glob("en/*.toml"):
        entries("en", path.stem)
    trusting_context()
    typer = import_module("typer.main")
    typer.get_command = cache(typer.get_command)
    typer.get_command(cli)


_import_everything()
_fill_the_caches()
import_module("gateway.app").Extractor = import_module("tests.support.extraction").InProcess
gc.freeze()
