"""What extraction makes of a page or a file."""

import hashlib
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from config.phrases import Phrase

BLOCK_SEPARATOR = "\n\n"

BlockKind = Literal["heading", "paragraph", "item", "code", "table"]
UnreadableCode = Literal[
    "unsupported_type", "no_text", "malformed", "resource_limit", "blocked", "login_required"
]


@dataclass(frozen=True)
class Block:
    kind: BlockKind
    text: str
    """Sanitised, without markup. Only code and tables hold line breaks: a table has a row a line."""
    level: int = 0
    """A heading's rank, or a list item's depth, from 1."""
    anchor: str | None = None
    """The fragment that leads here, or else to its section, when the page has one."""
    rows: tuple[tuple[str, ...], ...] = ()
    """A table's cells, header first. Its text joins them with ` | `."""


@dataclass(frozen=True)
class PageLink:
    url: str
    label: str


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block, ...]
    published: date | None = None
    links: tuple[PageLink, ...] = ()
    sanitised: dict[str, int] = field(default_factory=dict)
    """How many of each kind of thing were removed, such as `scripts` or `hidden_elements`."""

    @cached_property
    def text(self) -> str:
        """The text that quotes are offsets into."""
        return BLOCK_SEPARATOR.join(block.text for block in self.blocks)

    @cached_property
    def content_hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


@dataclass(frozen=True)
class Unreadable:
    code: UnreadableCode
    detail: Phrase
