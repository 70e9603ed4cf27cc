"""An extraction's result as JSON data, for its way from the worker."""

from datetime import date
from typing import Any

from acquisition.documents import Block, Document, PageLink, Unreadable
from config.phrases import Phrase

_PIECE_BYTES = 50


def to_reply(result: Document | Unreadable) -> dict[str, Any]:
    if isinstance(result, Unreadable):
        return {"code": result.code, "key": result.detail.key, "values": result.detail.values}
    return {
        "title": result.title,
        "blocks": [(b.kind, b.text, b.level, b.anchor, b.rows) for b in result.blocks],
        "published": result.published and result.published.isoformat(),
        "links": [(link.url, link.label) for link in result.links],
        "sanitised": result.sanitised,
    }


def size_of(reply: dict[str, Any]) -> int:
    """Roughly, in bytes. A small file may unpack into a large document."""
    pieces = (*reply.get("blocks", ()), *reply.get("links", ()))
    return sum(len(text) + _PIECE_BYTES for _, text, *_ in pieces)


def from_reply(reply: dict[str, Any]) -> Document | Unreadable:
    if "code" in reply:
        return Unreadable(reply["code"], Phrase(reply["key"], reply["values"]))
    return Document(
        title=reply["title"],
        blocks=tuple(
            Block(kind, text, level, anchor, tuple(map(tuple, rows)))
            for kind, text, level, anchor, rows in reply["blocks"]
        ),
        published=reply["published"] and date.fromisoformat(reply["published"]),
        links=tuple(PageLink(url, label) for url, label in reply["links"]),
        sanitised=reply["sanitised"],
    )
