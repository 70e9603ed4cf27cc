from typing import Any

from sqlalchemy import Boolean, Column, ForeignKey, Integer, Table, Text

from adapters.inbound import Sender
from config.phrases import Phrase
from gateway.watches.schedule import Schedule
from storage.destinations import destinations
from storage.runs.tables import run_id_column, runs
from storage.schema import Moment, Stored, metadata


def _run(name: str) -> Column[str]:
    return Column(name, Text, ForeignKey(runs.c.id, ondelete="SET NULL"), index=True)


watches = Table(
    "watches",
    metadata,
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("request", Stored(dict[str, Any]), nullable=False),
    Column("creator", Stored(Sender), nullable=False),
    Column("destination_id", Text, ForeignKey(destinations.c.id), nullable=False),
    Column("topic", Text),
    Column("private", Boolean, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("schedule", Stored(Schedule)),
    Column("due_at", Moment),
    _run("run_id"),
    _run("baseline_id"),
    Column("checked_at", Moment),
    Column("failures", Integer, nullable=False),
    Column("last_error", Stored(Phrase)),
    Column("coverage", Stored(Phrase)),
)
checks = Table(
    "watch_checks",
    metadata,
    run_id_column(primary_key=True),
    Column("watch_id", Text, ForeignKey(watches.c.id, ondelete="SET NULL"), index=True),
    Column("kept_until", Moment, nullable=False),
)
findings = Table(
    "watch_findings",
    metadata,
    Column("watch_id", Text, ForeignKey(watches.c.id, ondelete="CASCADE"), primary_key=True),
    Column("passages", Stored(list[str]), nullable=False),
)
