import sys
from collections.abc import Sequence
from importlib.util import find_spec

from config.errors import ConfigError
from config.phrases import say
from gateway.cli.running import Exit, Shell, action


@action()
async def serve(shell: Shell, listen: str | None, names: Sequence[str], *, over_http: bool) -> Exit:
    if not find_spec("mcp"):
        raise ConfigError(say("agents.not_installed"))
    from gateway.mcp import http, stdio
    from gateway.mcp.workshop import open_workshop

    console = shell.console
    for warning in shell.configuration.warnings:
        console.remark(warning)
    async with shell.app() as app, open_workshop(app) as workshop:
        if over_http:
            with http.bound(listen or http.DEFAULT_LISTEN) as listener:
                console.remark(say("agents.listening", url=http.url_of(listener)))
                await http.serve(workshop, listener, names)
        else:
            if sys.stdin.isatty():
                console.remark(say("agents.on_stdio"))
            await stdio.serve(workshop)
    return Exit.DONE
