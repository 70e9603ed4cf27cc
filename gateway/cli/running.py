"""Runs an action: loads the configuration, and turns every expected failure into a sentence and a status."""

import asyncio
import gc
import io
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from enum import IntEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, NoReturn, ParamSpec

from config.clock import SystemClock
from config.errors import FootnotesError, Invalid
from config.loading import Configuration, load
from config.logs import configure_logs
from gateway.cli.console import Console

if TYPE_CHECKING:
    from gateway.app import App

P = ParamSpec("P")


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    WRONG_CALL = 2
    AT_A_GATE = 3
    INTERRUPTED = 130


@dataclass(frozen=True)
class Shell:
    """What an action is given."""

    configuration: Configuration
    console: Console

    def app(self) -> AbstractAsyncContextManager["App"]:
        from gateway.app import open_app  # not every action needs it, and it is slow to import

        return open_app(self.configuration, SystemClock())


def action(
    *, log_level: str = "error"
) -> Callable[[Callable[Concatenate[Shell, P], Awaitable[Exit]]], Callable[P, NoReturn]]:
    """Ctrl-C and SIGTERM cancel the action. With `as_json`, a failure is printed as JSON too."""

    def decorate(work: Callable[Concatenate[Shell, P], Awaitable[Exit]]) -> Callable[P, NoReturn]:
        @wraps(work)
        def run(*args: P.args, **kwargs: P.kwargs) -> NoReturn:
            gc.freeze()
            gc.set_threshold(10_000)  # a page is many small objects, and next to no cycles
            gc.enable()
            _speak_utf8()
            console = Console()
            try:
                shell = _shell(log_level)
                console = shell.console
                status = asyncio.run(_until_signalled(lambda: work(shell, *args, **kwargs)))
            except FootnotesError as error:
                console.remark(error.phrase)
                if kwargs.get("as_json"):
                    console.json({"ok": False, "code": error.code, "detail": error.phrase.render()})
                status = Exit.WRONG_CALL if isinstance(error, Invalid) else Exit.FAILED
            except (KeyboardInterrupt, asyncio.CancelledError):
                status = Exit.INTERRUPTED
            sys.exit(status)

        return run

    return decorate


def _shell(log_level: str) -> Shell:
    configuration = load(os.environ, Path.cwd())
    logs = configuration.settings.logs
    configure_logs(configuration.secrets, level=logs.level or log_level, as_json=logs.format == "json")
    return Shell(configuration, Console(configuration.settings.chat.language))


async def _until_signalled(work: Callable[[], Awaitable[Exit]]) -> Exit:
    task = asyncio.current_task()
    assert task
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    return await work()


def _speak_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
