"""What binds every fetch of one run, beyond the settings."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Terms:
    may_read_private: bool = True
    """Whether `private_hosts` holds. If not, a listed host is refused like any other private one."""
    on_private: Callable[[], Awaitable[None]] | None = None
    """Awaited before anything of a private host is handed over."""
    fresh: bool = False
    """The site is asked, however young the cached copy is."""


# They follow the task and are no argument, so that no way to the web can leave them out.
_IN_FORCE: ContextVar[Terms] = ContextVar("terms")


@contextmanager
def under(terms: Terms) -> Iterator[None]:
    """Binds this task, and every task that it starts."""
    token = _IN_FORCE.set(terms)
    try:
        yield
    finally:
        _IN_FORCE.reset(token)


def in_force() -> Terms:
    return _IN_FORCE.get(Terms())
