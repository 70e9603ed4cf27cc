"""Carries a transaction's announcements to the other processes, by LISTEN and NOTIFY."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

import psycopg
from psycopg import sql

from storage.postgres.address import conninfo_of
from storage.wakeups import Wakeups

_CHANNEL = sql.Identifier("footnotes")
_LONGEST_TOPIC = 1000  # a payload has 8,000 bytes. Whoever waits for a longer topic polls too.
_RECONNECT_SECONDS = 1


def telling(topics: Collection[str], sender: str) -> sql.Composed:
    """Statements whose notices leave when their transaction commits."""
    return sql.Composed(
        [
            sql.SQL("NOTIFY {}, {};").format(_CHANNEL, f"{sender} {topic}")
            for topic in topics
            if len(topic) <= _LONGEST_TOPIC and topic.isprintable()
        ]
    )


async def hear(location: str, wakeups: Wakeups, *, but_from: str) -> None:
    """Until cancelled."""
    while True:
        with suppress(psycopg.Error):
            async with await psycopg.AsyncConnection.connect(conninfo_of(location), autocommit=True) as line:
                await line.execute(sql.SQL("LISTEN {}").format(_CHANNEL))
                wakeups.announce_everything()  # for what was said while nobody listened
                async for notice in line.notifies():
                    sender, _, topic = notice.payload.partition(" ")
                    if sender != but_from:
                        wakeups.announce([topic])
        await asyncio.sleep(_RECONNECT_SECONDS)
