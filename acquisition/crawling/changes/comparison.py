"""Compares the texts of pages, and tells news from noise. Pure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from functools import cache
from itertools import zip_longest
from typing import Literal

from acquisition.crawling.changes.noise import steady, versions_in
from config.phrases import Phrase

ChangeKind = Literal["removed", "added", "changed"]

_CONTEXT = 60
_LINES_OF_A_WHOLE_PAGE = 200
_FEW_PAGES, _MANY_PAGES = 3, 20


@dataclass(frozen=True)
class Versions:
    """A page's text in two passes. None: there was no such page."""

    url: str
    title: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Line:
    sign: Literal["-", "+"]
    text: str
    """Of a long line that was edited, the part around the edit."""


@dataclass(frozen=True)
class PageChange:
    kind: ChangeKind
    url: str
    title: str
    lines: tuple[Line, ...] = ()
    """Only a changed page has them."""
    version_moved: bool = False


@dataclass(frozen=True)
class Changes:
    ranked: tuple[PageChange, ...] = ()
    """Moved versions first, then removed pages, added pages, and edits from the largest."""
    diff: str = ""
    failure: Phrase | None = None
    """The site was down, so the pass tells nothing and must not be remembered."""

    def count(self, kind: ChangeKind) -> int:
        return sum(change.kind == kind for change in self.ranked)


@dataclass(frozen=True)
class _Edit:
    line: Line
    steady: str

    @property
    def key(self) -> tuple[str, str]:
        return self.line.sign, self.steady


def compare(pages: Sequence[Versions], site_size: int) -> Changes:
    """`site_size` counts the pages that both passes read, the unchanged ones too."""
    edits = {page: list(_edits(page)) for page in pages if None not in (page.before, page.after)}
    edits = _without_boilerplate(edits, site_size)
    found = {change: page for page in pages if (change := _change(page, edits.get(page, [])))}
    ranked = sorted(found, key=_rank)
    return Changes(tuple(ranked), "".join(_diff(found[change]) for change in ranked))


def _lines(text: str | None) -> list[str]:
    return [line for line in (text or "").splitlines() if line.strip()]


def _edits(page: Versions) -> Iterator[_Edit]:
    before, after, masked = _lines(page.before), _lines(page.after), cache(steady)
    for old, new in _differences(before, after):
        # Only lines that differ are masked, which is the slow part.
        for gone, come in _differences(list(map(masked, before[old])), list(map(masked, after[new]))):
            for removed, added in zip_longest(before[old][gone], after[new][come], fillvalue=""):
                if removed:
                    yield _Edit(Line("-", _around_edit(removed, added)), masked(removed))
                if added:
                    yield _Edit(Line("+", _around_edit(added, removed)), masked(added))


def _differences(before: list[str], after: list[str]) -> Iterator[tuple[slice, slice]]:
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            yield slice(old_start, old_end), slice(new_start, new_end)


def _around_edit(line: str, other: str) -> str:
    same_start = _same_at_start(line, other)
    same_end = _same_at_start(line[same_start:][::-1], other[same_start:][::-1])
    start = line.rfind(" ", 0, max(0, same_start - _CONTEXT)) + 1
    end = line.find(" ", len(line) - same_end + _CONTEXT)
    return ("…" if start else "") + (line[start:] if end < 0 else f"{line[start:end]}…")


def _same_at_start(first: str, second: str) -> int:
    unlike = (n for n, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(unlike, min(len(first), len(second)))


def _without_boilerplate(edits: dict[Versions, list[_Edit]], site_size: int) -> dict[Versions, list[_Edit]]:
    """A line that came or went all over the site is no news, unless it moved a version: that is told once."""
    pages_with = Counter(key for page in edits.values() for key in {edit.key for edit in page})
    widespread = min(_MANY_PAGES, max(_FEW_PAGES, site_size / 2))
    common = {key for key, count in pages_with.items() if count >= widespread}
    told: set[tuple[str, str]] = set()
    news = {}
    for page, made in edits.items():
        versioned = [edit for edit in made if edit.key in common and versions_in(edit.steady)]
        to_tell = {edit.key for edit in versioned} - told if _moves_a_version(versioned) else set()
        news[page] = [edit for edit in made if edit.key not in common or edit.key in to_tell]
        told |= to_tell
    return news


def _moves_a_version(edits: list[_Edit]) -> bool:
    old, new = ({v for e in edits if e.line.sign == sign for v in versions_in(e.steady)} for sign in "-+")
    return bool(new - old)


def _change(page: Versions, edits: list[_Edit]) -> PageChange | None:
    if page.before is None or page.after is None:
        return PageChange("added" if page.before is None else "removed", page.url, page.title)
    if not edits:
        return None
    return PageChange("changed", page.url, page.title, tuple(e.line for e in edits), _moves_a_version(edits))


def _rank(change: PageChange) -> tuple[bool, int, int]:
    order = ("removed", "added", "changed").index(change.kind)
    return not change.version_moved, order, -sum(len(line.text) for line in change.lines)


def _diff(page: Versions) -> str:
    limit = _LINES_OF_A_WHOLE_PAGE if None in (page.before, page.after) else None
    old, new = ("/dev/null" if text is None else page.url for text in (page.before, page.after))
    lines = unified_diff(_lines(page.before)[:limit], _lines(page.after)[:limit], old, new, n=2, lineterm="")
    return "".join(f"{line}\n" for line in lines)
