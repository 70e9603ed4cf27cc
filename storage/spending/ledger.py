"""A row for each call: `started` before it leaves, and `done` or `uncertain` after."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, reduce
from typing import NewType

from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Executable,
    Float,
    FromClause,
    Index,
    Integer,
    Table,
    Text,
    bindparam,
    case,
    func,
    select,
    true,
)

from storage.runs.model import Run
from storage.runs.tables import runs
from storage.schema import Moment, Serial, metadata
from storage.spending.model import Charge, OverBudget, Totals, Used
from storage.transactions import Reader, Transaction

CallId = NewType("CallId", int)
SPENDING_CHANGED = "spending"
_ROUNDING = 1e-9
_LONGEST_CALL = timedelta(hours=1)

# No foreign key: deleting a run refunds nothing.
calls = Table(
    "metered_calls",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("run_id", Text, index=True),
    Column("budget_scope", Text, index=True),
    Column("person", Text),
    Column("kind", Text, nullable=False),
    Column("provider", Text, nullable=False),
    Column("what", Text, nullable=False),
    Column("is_paid", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("usd", Float),
    Column("tokens", Integer, nullable=False),
    Column("input_tokens", Integer),
    Column("output_tokens", Integer),
    Column("credits", Float),
    Column("started_at", Moment, nullable=False),
    Column("finished_at", Moment),
    # All that the sums by day need, so that they read no row.
    Index("ix_metered_calls_by_day", "started_at", "provider", "state", "is_paid", "usd"),
)

_RESERVE = calls.insert().returning(calls.c.serial)
_SETTLE = calls.update().where(calls.c.serial == bindparam("call"))


@dataclass(frozen=True)
class DoubtfulCall:
    what: str
    usd: float | None


def reserve(tx: Transaction, charge: Charge, run: Run | None, person: str | None) -> CallId | None:
    """None when the charge would fit but for calls under way, which may cost less than they reserved."""
    for cap, (taken, under_way) in zip(charge.caps, _taken(tx, charge, run, person), strict=True):
        wanted = {"usd": charge.usd or 0, "tokens": charge.tokens, "calls": 1}[cap.measure]
        if wanted and (overshoot := taken + wanted - cap.most) > _ROUNDING:
            if cap.measure != "calls" and overshoot - under_way <= _ROUNDING:
                return None
            raise OverBudget(cap, charge.kind, overshoot)
    serial = tx.value(
        _RESERVE,
        run_id=run and run.id,
        budget_scope=run and run.budget_scope,
        person=person,
        kind=charge.kind,
        provider=charge.provider,
        what=charge.what,
        is_paid=charge.is_paid,
        state="started",
        usd=charge.usd,
        tokens=charge.tokens,
        started_at=tx.now,
    )
    return CallId(serial)


def withdraw(tx: Transaction, call: CallId) -> None:
    """For a call that never left, or a free one that was dropped unanswered."""
    tx.execute(calls.delete().where(calls.c.serial == call, calls.c.state == "started"))
    tx.announce(SPENDING_CHANGED)


def settle(tx: Transaction, call: CallId, used: Used, run: Run | None) -> None:
    """Not fenced by the epoch: money that was spent is recorded whoever owns the run by now."""
    values: dict[str, object] = {"input_tokens": used.input_tokens, "output_tokens": used.output_tokens}
    if used.usd is not None:
        values["usd"] = used.usd
    if used.input_tokens is not None and used.output_tokens is not None:
        values["tokens"] = used.input_tokens + used.output_tokens
    state = "uncertain" if used.is_uncertain else "done"
    tx.execute(_SETTLE, call=call, state=state, credits=used.credits, finished_at=tx.now, **values)
    if run:
        _show_cost(tx, run)
    tx.announce(SPENDING_CHANGED)


def abandon_unanswered(tx: Transaction, run: Run) -> list[DoubtfulCall]:
    """For a run whose work has stopped. Its paid calls that have no answer keep their reservations."""
    unanswered = (calls.c.run_id == run.id, calls.c.state == "started")
    tx.execute(calls.delete().where(*unanswered, ~calls.c.is_paid))
    marked = calls.update().where(*unanswered).values(state="uncertain", finished_at=tx.now)
    doubtful = [
        DoubtfulCall(row.what, row.usd) for row in tx.all(marked.returning(calls.c.what, calls.c.usd))
    ]
    if doubtful:
        _show_cost(tx, run)
    tx.announce(SPENDING_CHANGED)
    return doubtful


def totals(reader: Reader, *conditions: ColumnElement[bool]) -> Totals:
    sums = (func.coalesce(func.sum(column), 0) for column in (calls.c.input_tokens, calls.c.output_tokens))
    uncertain = func.count(case((calls.c.state == "uncertain", 1)))
    query = select(func.count(), *sums, func.sum(calls.c.usd), uncertain).where(*conditions)
    return Totals(*tuple(reader.all(query)[0]))


def of_run(run: Run) -> ColumnElement[bool]:
    """A parent's calls include its children's."""
    return calls.c.run_id == run.id if run.parent_id else calls.c.budget_scope == run.budget_scope


def of_today(now: datetime) -> ColumnElement[bool]:
    return calls.c.started_at >= _midnight(now)


def _midnight(now: datetime) -> datetime:
    return now.replace(hour=0, minute=0, second=0, microsecond=0)


def _taken(reader: Reader, charge: Charge, run: Run | None, person: str | None) -> list[tuple[float, float]]:
    """What counts against each cap, and how much of that is reserved by calls under way.

    Without a run or a person, their caps compare with NULL, and so nothing counts against them.
    """
    if not charge.caps:
        return []
    [row] = reader.all(
        _side_by_side(tuple((cap.per, cap.measure) for cap in charge.caps)),
        scope=run and run.budget_scope,
        person=person or None,
        kind=charge.kind,
        today=_midnight(reader.now),
        recently=reader.now - _LONGEST_CALL,
    )
    sums: list[float] = [each or 0 for each in row]
    return list(zip(sums[::2], sums[1::2], strict=True))


@cache
def _side_by_side(caps: tuple[tuple[str, str], ...]) -> Executable:
    """One query for all, since other writers wait for each round trip."""
    sums = [_sums(*cap) for cap in caps]
    return select(*sums).select_from(reduce(lambda left, right: left.join(right, true()), sums))


def _sums(per: str, measure: str) -> FromClause:
    of_the_run, today = calls.c.budget_scope == bindparam("scope"), calls.c.started_at >= bindparam("today")
    within = [of_the_run if per == "run" else today]
    within += [calls.c.person == bindparam("person")] if per == "person" else []
    within += [] if measure == "usd" else [calls.c.kind == bindparam("kind")]
    amount = 1 if measure == "calls" else calls.c[measure]
    is_under_way = (calls.c.state == "started") & (calls.c.started_at > bindparam("recently"))
    sums = (func.sum(amount).label("taken"), func.sum(case((is_under_way, amount))).label("under_way"))
    return select(*sums).where(*within).subquery()


def _show_cost(tx: Transaction, run: Run) -> None:
    tx.execute(_cost_update("budget_scope"), run=run.budget_scope)
    if run.parent_id:
        tx.execute(_cost_update("run_id"), run=run.id)


@cache
def _cost_update(column: str) -> Executable:
    answered = (calls.c[column] == bindparam("run"), calls.c.state != "started")
    spent = select(func.sum(calls.c.usd)).where(*answered).scalar_subquery()
    return runs.update().where(runs.c.id == bindparam("run")).values(cost_usd=spent)
