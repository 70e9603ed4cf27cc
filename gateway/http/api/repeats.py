"""`Idempotency-Key`: a change and its reply are stored together, so a repeat gets the reply and no more."""

import hashlib
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from sqlalchemy import Column, Table, Text, select

from config.errors import Conflict
from config.phrases import say
from storage.schema import Moment, Stored, metadata
from storage.transactions import Transaction

KEPT_FOR = timedelta(hours=24)

kept_replies = Table(
    "kept_replies",
    metadata,
    Column("key", Text, primary_key=True),
    Column("request", Text, nullable=False),
    Column("reply", Stored(dict[str, Any]), nullable=False),
    Column("kept_until", Moment, nullable=False, index=True),
)


def once(
    tx: Transaction, key: str, asked: object, change: Callable[[Transaction], dict[str, Any]]
) -> dict[str, Any]:
    request = hashlib.sha256(ascii(asked).encode()).hexdigest()
    tx.execute(kept_replies.delete().where(kept_replies.c.kept_until <= tx.now))
    if earlier := tx.first(select(kept_replies).where(kept_replies.c.key == key)):
        if earlier.request != request:
            raise Conflict(say("request.key_reused"), code="idempotency_key_reused")
        return dict(earlier.reply)
    reply = change(tx)
    tx.insert(kept_replies, key=key, request=request, reply=reply, kept_until=tx.now + KEPT_FOR)
    return reply
