"""Writes to standard output and error: drawn for a person on a tty, and as it is for a pipe."""

import asyncio
import sys
from collections.abc import Sequence
from typing import TextIO


class Screen:
    """Its methods raise `OSError` when nobody reads the stream any more."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    async def result(self, markdown: str, choices: Sequence[str] = ()) -> None:
        await self._write(sys.stdout, markdown, choices, end="\n\n")

    async def remark(self, markdown: str, choices: Sequence[str] = ()) -> None:
        """On standard error, so that a pipe gets results alone."""
        await self._write(sys.stderr, markdown, choices, end="\n")

    async def _write(self, stream: TextIO, markdown: str, choices: Sequence[str], end: str) -> None:
        def write() -> None:
            text = _drawn(markdown, choices, stream) if stream.isatty() else markdown
            stream.flush()
            # UTF-8 whatever the locale, or a report in another script could not be saved.
            stream.buffer.write((text.rstrip("\n") + end).encode())
            stream.buffer.flush()

        # In a thread, because a pager that has stopped reading must not stop the gateway.
        async with self._turn:
            await asyncio.to_thread(write)


def _drawn(markdown: str, choices: Sequence[str], stream: TextIO) -> str:
    from rich.console import Console  # slow to import, and a pipe needs neither
    from rich.markdown import Markdown

    console = Console(file=stream, markup=False, highlight=False, emoji=False)
    with console.capture() as drawn:
        console.print(Markdown(markdown))
        if choices:
            console.print("   ".join(choices), style="bold cyan")
    return drawn.get()
