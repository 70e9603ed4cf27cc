"""Tells at once whether a process on this machine is dead: while it lives, it holds a file's lock."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from config.ids import random_code
from gateway.home import is_locked


@dataclass(frozen=True)
class Presence:
    folder: Path
    name: str
    """What this process writes as a run's owner."""

    @classmethod
    @contextmanager
    def held(cls, home: Path) -> Iterator["Presence"]:
        presence = cls(home / "processes", f"{os.getpid()}-{random_code(8)}")
        presence.folder.mkdir(exist_ok=True)
        try:
            with FileLock(presence.folder / presence.name):
                yield presence
        finally:
            presence.forget(presence.name)

    def dead(self) -> set[str]:
        """Owners that died here. One on another machine has no file, and its lease decides."""
        return {path.name for path in self.folder.iterdir() if path.name != self.name and not is_locked(path)}

    def forget(self, owner: str) -> None:
        (self.folder / owner).unlink(missing_ok=True)
