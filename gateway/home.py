"""The data folder, and the lock that makes one process its gateway."""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from config.errors import ConfigError
from config.phrases import say

_LOCK, _HOLDER = "gateway.lock", "gateway.holder"


def prepare_home(home: Path) -> None:
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        why = None if os.access(home, os.W_OK | os.X_OK) else "Permission denied"
    except OSError as error:
        why = error.strerror
    if why:
        raise ConfigError(say("gateway.bad_home", home=str(home), why=why))


@contextmanager
def as_the_gateway(home: Path, *, alone: bool = True) -> Iterator[None]:
    """On PostgreSQL a gateway need not be `alone`, and holds the lock only if it came first."""
    prepare_home(home)
    lock = FileLock(home / _LOCK)
    try:
        lock.acquire(timeout=0.5)  # another command may hold it for an instant, to see whether we run
    except Timeout:
        if alone:
            raise ConfigError(say("gateway.already_running", home=str(home), holder=_holder(home))) from None
    try:
        if lock.is_locked:
            (home / _HOLDER).write_text(holder_called(os.getpid(), socket.gethostname()))
        yield
    finally:
        lock.release()


def running_gateway(home: Path) -> str | None:
    """Who holds the lock, if anyone does."""
    return _holder(home) if is_locked(home / _LOCK) else None


def holder_called(pid: int, host: str) -> str:
    return f"process {pid} on {host}"


def is_locked(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


def _holder(home: Path) -> str:
    with suppress(OSError):
        return (home / _HOLDER).read_text()
    return "?"
