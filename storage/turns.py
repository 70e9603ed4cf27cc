"""Lines in which the processes on one PostgreSQL wait for something that only a few may use at once.

A ticket is a row, so it outlasts a restart of the database. Each statement here is safe by itself,
for `Database.apart`. Times are the database's own, so the machines' clocks need not agree.
"""

from datetime import timedelta

from sqlalchemy import Column, Interval, Table, Text, bindparam, func, select
from sqlalchemy.dialects.postgresql import insert

from storage.engines import SERVER_NOW
from storage.schema import Moment, Serial, metadata
from storage.transactions import Reader, Transaction

tickets = Table(
    "turn_tickets",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("line", Text, nullable=False, index=True),
    Column("expires_at", Moment, nullable=False),
)
paces = Table(
    "turn_paces",
    metadata,
    Column("line", Text, primary_key=True),
    Column("next_start", Moment, nullable=False),
)

_LINES = 0x7475726E  # the class of their advisory locks
_LATER = SERVER_NOW + bindparam("lasts", type_=Interval)
_IS_LIVE = tickets.c.expires_at > SERVER_NOW
_IS_MINE = tickets.c.id == bindparam("ticket")
_LINE = select(tickets.c.id).where(tickets.c.line == bindparam("name"), _IS_LIVE).order_by(tickets.c.serial)
# Held from drawing a serial to its commit, so that nobody turns up later in front of one who has looked.
_LINES_LOCK = func.pg_advisory_xact_lock(_LINES, func.hashtext(bindparam("name", type_=Text)))
_TICKET = select(bindparam("ticket", type_=Text), bindparam("name", type_=Text), _LATER).select_from(
    _LINES_LOCK
)
_JOIN = insert(tickets).from_select(["id", "line", "expires_at"], _TICKET).on_conflict_do_nothing()
_RENEW = tickets.update().where(_IS_MINE, _IS_LIVE).values(expires_at=_LATER)
_LEAVE = tickets.delete().where(_IS_MINE | ~_IS_LIVE)
_FORGET_PACES = paces.delete().where(paces.c.next_start <= SERVER_NOW)
_BOOK = insert(paces).values(next_start=_LATER).on_conflict_do_nothing().returning(paces.c.line)
_PACE = select(paces.c.next_start, SERVER_NOW.label("now")).where(paces.c.line == bindparam("name"))


def topic_of(line: str) -> str:
    return f"turn:{line}"


def join(tx: Transaction, line: str, ticket: str, lasts: timedelta) -> None:
    tx.execute(_JOIN, ticket=ticket, name=line, lasts=lasts)


def place(reader: Reader, line: str, ticket: str) -> int | None:
    """How many are ahead, with those whose turn it is. None for a ticket that has run out."""
    in_line = reader.values(_LINE, name=line)
    return in_line.index(ticket) if ticket in in_line else None


def renew(tx: Transaction, ticket: str, lasts: timedelta) -> bool:
    """One that has run out stays so, since its turn may have gone to another."""
    return tx.execute(_RENEW, ticket=ticket, lasts=lasts) > 0


def leave(tx: Transaction, line: str, ticket: str) -> None:
    tx.execute(_LEAVE, ticket=ticket)
    tx.announce(topic_of(line))


def book_start(tx: Transaction, line: str, gap: timedelta) -> float:
    """0, and nobody else starts within `gap`; or else the seconds after which to ask again."""
    while True:
        tx.execute(_FORGET_PACES)
        if tx.first(_BOOK, line=line, lasts=gap):
            return 0
        if (pace := tx.first(_PACE, name=line)) and pace.next_start > pace.now:
            left: timedelta = pace.next_start - pace.now
            return left.total_seconds()
