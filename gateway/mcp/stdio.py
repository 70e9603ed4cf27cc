"""Serves the one agent that started this process."""

import asyncio
import os
import sys
import threading
from contextlib import suppress

import anyio
from mcp.server.stdio import stdio_server

from config.addresses import Account
from gateway.access.people import PROGRAM, Person, Role
from gateway.mcp.server import server_of
from gateway.mcp.workshop import Workshop

# A member, though the operator started it: what an agent reads can steer it, and budgets have to hold.
_ACCOUNT = Account(PROGRAM, "mcp")
AGENT = Person(_ACCOUNT, _ACCOUNT.user, frozenset({str(_ACCOUNT)}), Role.MEMBER)


class _Input(anyio.AsyncFile[str]):
    """The SDK's own is read by a thread that Ctrl-C and SIGTERM would wait for, until one more line came."""

    def __init__(self) -> None:
        # A reader of our own, since Python locks `sys.stdin` as it exits.
        super().__init__(os.fdopen(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False))
        self._lines: asyncio.Queue[str] = asyncio.Queue()
        threading.Thread(target=self._pump, args=[asyncio.get_running_loop()], daemon=True).start()

    async def readline(self) -> str:
        return await self._lines.get()

    def _pump(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has closed
            try:
                for line in self.wrapped:
                    loop.call_soon_threadsafe(self._lines.put_nowait, line)
            finally:
                loop.call_soon_threadsafe(self._lines.put_nowait, "")


async def serve(workshop: Workshop) -> None:
    """Until the agent closes standard input."""
    server = server_of(workshop, lambda _context: AGENT)
    async with stdio_server(_Input()) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
