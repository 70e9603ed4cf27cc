"""What every door says of a change and of a search."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel

from adapters.text import shortened
from config.phrases import Phrase, say, sentences
from research.libraries.model import Change, Hit

_SKIPPED_SHOWN = 5


class Findings(BaseModel):
    hits: list[Hit]


def summary_of(change: Change) -> Phrase:
    counts = change.model_dump(include={"added", "changed", "removed"})
    return sentences(
        say("library.holds", name=change.library, count=change.file_count, version=change.version),
        say("library.changes", **counts) if any(counts.values()) else say("library.unchanged"),
        *([say("library.is_limited")] if change.limited else []),
    )


def skipped_in(change: Change) -> list[Phrase]:
    shown, more = change.skipped[:_SKIPPED_SHOWN], len(change.skipped) - _SKIPPED_SHOWN
    lines = [say("library.skipped", name=shortened(each.name, 120), why=each.detail) for each in shown]
    return [*lines, say("library.more_skipped", count=more)] if more > 0 else lines


def link_to(hit: Hit) -> str | None:
    """None for a file."""
    if not hit.name.startswith(("http://", "https://")):
        return None
    return f"{hit.name}#{quote(hit.anchor, safe='')}" if hit.anchor else hit.name


def hits_as_text(hits: Sequence[Hit]) -> str:
    return "\n\n".join(
        f"{number}. {hit.title}\n   {link_to(hit) or hit.name}\n   {hit.excerpt}"
        for number, hit in enumerate(hits, 1)
    )


def hit_json(hit: Hit) -> dict[str, Any]:
    return hit.model_dump(exclude={"anchor"}) | {"url": link_to(hit)}


def change_json(change: Change) -> dict[str, Any]:
    skipped = [
        {"name": each.name, "code": each.code, "detail": each.detail.render()} for each in change.skipped
    ]
    counts = change.model_dump(include={"version", "added", "changed", "removed"})
    return counts | {"files": change.file_count, "skipped": skipped}
