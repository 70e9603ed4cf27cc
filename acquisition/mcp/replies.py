"""What an MCP server gave, in types that need no SDK."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any


class Gone(Exception):
    def __init__(self, last_words: str, status: int | None) -> None:
        super().__init__(last_words)
        self.last_words = last_words
        self.status = status


@dataclass(frozen=True)
class Reply:
    texts: tuple[str, ...]
    structured: str | None = None
    """The structured content, as JSON."""
    is_error: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join(self.texts)

    def data(self) -> Iterator[Any]:
        """Each part that is JSON, the structured content first."""
        for text in filter(None, (self.structured, *self.texts)):
            with suppress(ValueError, RecursionError):
                yield json.loads(text)
