from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from config.phrases import Phrase
from storage.destinations import destinations
from storage.schema import Moment, Serial, Stored, metadata

runs = Table(
    "runs",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("question", Text, nullable=False),
    Column("snapshot", Stored(dict[str, Any]), nullable=False),
    Column("parent_id", Text, ForeignKey("runs.id", ondelete="CASCADE"), index=True),
    Column("budget_scope", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("asker", Text, nullable=False),
    Column("asker_name", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("destination_id", Text, ForeignKey(destinations.c.id), index=True),
    Column("topic", Text),
    Column("private", Boolean, nullable=False),
    Column("request_key", Text, unique=True),
    Column("status", Text, nullable=False, index=True),
    Column("epoch", Integer, nullable=False),
    Column("owner", Text),
    Column("lease_until", Moment),
    Column("fruitless_claims", Integer, nullable=False),
    Column("restarted", Boolean, nullable=False),
    Column("stage", Text),
    Column("source_count", Integer, nullable=False),
    Column("facts", Stored(dict[str, int]), nullable=False),
    Column("cost_usd", Float),
    Column("summary", Text),
    Column("reason", Text),
    Column("detail", Stored(Phrase)),
    Column("cancelled_by", Text),
    Column("cancelled_at", Moment),
    Column("alert_due", Boolean, nullable=False, index=True),
    Column("archived", Boolean, nullable=False),
    Column("size", BigInteger, index=True),  # the sum is read from the index alone
    Column("created_at", Moment, nullable=False),
    Column("started_at", Moment),
    Column("progress_at", Moment),
    Column("finished_at", Moment),
    Index("ix_runs_by_day", "finished_at", "status", "parent_id"),
    Index(None, "asker", "created_at"),
    # All that a list filters by, in its order, so that a rare match is found without reading the rows.
    Index(
        "ix_runs_listed",
        *("archived", "serial", "parent_id", "origin", "status", "kind", "project"),
        *("asker", "destination_id", "topic", "private"),
    ),
)
questions = Table(
    "run_questions",
    metadata,
    Column(
        "serial", Serial, ForeignKey(runs.c.serial, ondelete="CASCADE"), primary_key=True, autoincrement=False
    ),
    Column("words", Text, nullable=False),
)


def run_id_column(*, primary_key: bool = False, nullable: bool = False) -> Column[str]:
    """For any table whose rows go when their run is deleted."""
    run = ForeignKey(runs.c.id, ondelete="CASCADE")
    return Column("run_id", Text, run, primary_key=primary_key, nullable=nullable, index=not primary_key)


steps = Table(
    "run_steps",
    metadata,
    run_id_column(primary_key=True),
    Column("key", Text, primary_key=True),
    Column("result", LargeBinary, nullable=False),
    Column("digest", Text, nullable=False),
    Column("finished_at", Moment, nullable=False),
)
files = Table(
    "run_files",
    metadata,
    run_id_column(primary_key=True),
    Column("name", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
events = Table(
    "run_events",
    metadata,
    run_id_column(primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("type", Text, nullable=False),
    Column("data", Stored(dict[str, Any]), nullable=False),
    Column("at", Moment, nullable=False),
)
