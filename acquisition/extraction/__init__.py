"""Bytes to a sanitised `Document`, in worker processes. See docs/reading.md."""

from typing import TYPE_CHECKING

from acquisition.extraction.kinds import READABLE_SUFFIXES

if TYPE_CHECKING:
    from acquisition.extraction.extractor import Extractor

__all__ = ["READABLE_SUFFIXES", "Extractor"]


def __getattr__(name: str) -> object:
    """Workers import this package too, and start sooner without the event loop and the logger."""
    if name != "Extractor":
        raise AttributeError(name)
    from acquisition.extraction.extractor import Extractor

    return Extractor
