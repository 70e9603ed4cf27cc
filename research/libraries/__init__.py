"""Named, versioned collections of documents, and their search. See docs/libraries.md."""

from research.libraries.queries import bytes_used
from research.libraries.sources import LibrarySources
from research.libraries.store import Libraries

__all__ = ["Libraries", "LibrarySources", "bytes_used"]
