"""Receipts as other programs see them."""

from typing import Any

from config.clock import iso
from notifications import receipts
from notifications.receipts import Receipt
from storage.runs import queries
from storage.transactions import Reader


def receipts_json(
    reader: Reader,
    *,
    run: str | None,
    route: str | None = None,
    state: str | None,
    cursor: int | None,
    limit: int,
) -> dict[str, Any]:
    if run is not None:
        queries.get(reader, run)  # a mistyped id must not look like a run for which nothing was sent
    before = None if cursor is None else str(cursor)
    found, following = receipts.page(reader, run=run, route=route, state=state, before=before, limit=limit)
    return {"items": [_as_json(each) for each in found], "next": following}


def receipt_json(reader: Reader, delivery_id: str) -> dict[str, Any]:
    return _as_json(receipts.get(reader, delivery_id))


def _as_json(receipt: Receipt) -> dict[str, Any]:
    return {
        "id": receipt.id,
        "route": receipt.route,
        "event": receipt.event,
        "run": receipt.run,
        "alert": receipt.alert,
        "to": str(receipt.to),
        "state": receipt.state,
        "detail": receipt.detail and receipt.detail.render(),
        "message_ids": list(receipt.message_ids),
        "parts": [
            {
                "state": part.state,
                "is_file": part.is_file,
                "detail": part.detail and part.detail.render(),
                "message_id": part.message_id,
                "attempts": part.attempts,
            }
            for part in receipt.parts
        ],
        "settled_by": receipt.settled_by,
        "created_at": iso(receipt.created_at),
        "settled_at": iso(receipt.settled_at),
    }
