"""Runs a command in a process of its own, forked from one that has done the importing already.

The imports cost ten times what most commands do. `spawn` starts the installed command instead.
"""

import asyncio
import multiprocessing
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

_PREPARATION = "tests.support.before_forking"
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([_PREPARATION, __name__])


async def forked(folder, environment, arguments, typed):
    """The exit status, and the bytes of standard output and standard error."""
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        streams[0].write_bytes(typed)
        process = _FORKS.Process(target=_become_the_command, args=(folder, environment, arguments, streams))
        await asyncio.to_thread(process.start)
        try:
            while process.is_alive():
                await asyncio.sleep(0.02)
        finally:
            process.kill()
        return process.exitcode, streams[1].read_bytes(), streams[2].read_bytes()


def _become_the_command(folder, environment, arguments, streams):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT if number else os.O_RDONLY), number)
    sys.stdin = os.fdopen(0)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["footnotes", *arguments]
    import_module(_PREPARATION)  # the fork server hides a failure to import it
    import_module("gateway.cli").main()
