"""Counts the attempts at an inbound event, outside the database.

An event that takes its transaction or its process down leaves no row, and its platform sends it again. A
file survives both, and needs no sync, since the machine is still up.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True)
class Attempts:
    folder: Path

    def __post_init__(self) -> None:
        with suppress(OSError):
            self.folder.mkdir(exist_ok=True)

    def begin(self, key: str) -> int:
        """How many earlier attempts never came to their `end`."""
        try:
            with open(self._tally(key), "ab", buffering=0) as tally:  # noqa: PTH123
                tally.write(b".")
                return tally.tell() - 1
        except OSError:
            return 0  # a full disk is no fault of this event

    def end(self, key: str) -> None:
        with suppress(OSError):
            os.unlink(self._tally(key))  # noqa: PTH108

    def forget_before(self, moment: datetime) -> None:
        for tally in self.folder.glob("*"):
            with suppress(OSError):
                if tally.stat().st_mtime < moment.timestamp():
                    tally.unlink()

    def _tally(self, key: str) -> str:
        """As text, since making a `Path` costs more than the file does."""
        return f"{self.folder}/{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}"
