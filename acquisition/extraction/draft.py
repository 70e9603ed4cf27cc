"""A document in the making. Every reader's text passes through here, so none escapes sanitising."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from itertools import islice
from typing import Literal
from urllib.parse import urljoin

from acquisition.documents import Block, BlockKind, Document, PageLink
from acquisition.extraction.sanitising import sanitise
from acquisition.extraction.source import CannotRead, Source
from config.phrases import say

# The gateway has to unpack what a worker sends, and must not be kept long at it.
MOST_LINES = 100_000
MOST_CELLS = 1_000_000
MOST_LINKS = 10_000
LONGEST_TITLE = 300
_ON_THE_WEB = re.compile(r"https?://[^/?]", re.I)
_PLAIN_PATH = re.compile(r"(/?(?:[\w.-]++/)*+)([\w-][\w.-]*+)")


class Draft:
    def __init__(self, source: Source) -> None:
        self.blocks: list[Block] = []
        self.removed: Counter[str] = Counter()
        self.base_url = source.name if source.is_web_page else ""
        self._file_name = source.path.name
        self._lines = 0
        self._section_anchor: str | None = None
        self._links: dict[str, str] = {}
        self._resolved: dict[str, str | None] = {}

    def line(self, text: str) -> str:
        return " ".join(sanitise(text, self.removed).split())

    def prose(
        self,
        kind: Literal["heading", "paragraph", "item"],
        text: str,
        level: int = 0,
        anchor: str | None = None,
    ) -> None:
        if text := self.line(text):
            self._add(kind, text, level, anchor)

    def code(self, text: str, anchor: str | None = None) -> None:
        lines = sanitise(text, self.removed).replace("\xa0", " ").split("\n")
        if text := "\n".join(line.rstrip() for line in lines).strip("\n"):
            self._add("code", text, anchor=anchor)

    def table(self, rows: Iterable[Iterable[str]], anchor: str | None = None) -> None:
        """Empty rows and empty columns are left out, and short rows are filled up."""
        cleaned = ([self.line(cell) for cell in row] for row in rows)
        filled = list(islice(filter(any, cleaned), MOST_LINES + 1))
        columns = sorted({column for row in filled for column, cell in enumerate(row) if cell})
        if len(filled) * len(columns) > MOST_CELLS:
            raise CannotRead("resource_limit", say("extraction.too_many_cells", limit=MOST_CELLS))
        grid = tuple(tuple(row[column] if column < len(row) else "" for column in columns) for row in filled)
        if grid:
            self._add("table", "\n".join(" | ".join(row).strip() for row in grid), anchor=anchor, rows=grid)

    def link(self, target: str, label: str) -> None:
        """Kept if it leads to the web. A place in this same document is not a link."""
        address, mark, fragment = self._uncounted(target).replace(" ", "%20").partition("#")
        if address and len(self._links) < MOST_LINKS:
            # Joining is slow, and a page's links lead to few folders.
            path = _PLAIN_PATH.fullmatch(address)
            start, name = (path[1] or ".", path[2]) if path else (address, "")
            if start not in self._resolved:
                self._resolved[start] = _web_address(self.base_url, start)
            if url := self._resolved[start]:
                url += name + mark + fragment
                self._links[url] = self._links.get(url) or self._uncounted(label)

    def finish(self, title: str = "", published: date | None = None) -> Document:
        if not self.blocks:
            raise CannotRead("no_text", say("extraction.no_text"))
        heading = next((block.text for block in self.blocks[:3] if block.kind == "heading"), "")
        return Document(
            title=(self.line(title) or heading or self.line(self._file_name))[:LONGEST_TITLE].strip(),
            blocks=tuple(self.blocks),
            published=published,
            links=tuple(PageLink(url, label) for url, label in self._links.items()),
            sanitised=dict(+self.removed),
        )

    def _add(
        self,
        kind: BlockKind,
        text: str,
        level: int = 0,
        anchor: str | None = None,
        rows: tuple[tuple[str, ...], ...] = (),
    ) -> None:
        self._lines += len(rows) or 1
        if self._lines > MOST_LINES:
            raise CannotRead("resource_limit", say("extraction.too_many_lines", limit=MOST_LINES))
        anchor = self._uncounted(anchor or "") or None
        if kind == "heading":
            self._section_anchor = anchor or self._section_anchor
        self.blocks.append(Block(kind, text, level, anchor or self._section_anchor, rows))

    @staticmethod
    def _uncounted(text: str) -> str:
        """For text that is not part of the content, or is counted with it."""
        return (
            text.strip()
            if text.isascii() and text.isprintable()
            else " ".join(sanitise(text, Counter()).split())
        )


def _web_address(base: str, address: str) -> str | None:
    try:
        url = urljoin(base, address)
    except ValueError:
        return None
    return url if _ON_THE_WEB.match(url) else None
