"""Destinations, runs and what runs keep."""

import sqlalchemy as sa
from alembic import op

from storage.schema import Serial

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "destinations",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("address", sa.Text, nullable=False),
    )
    op.create_table(
        "destination_aliases",
        sa.Column("address", sa.Text, primary_key=True),
        sa.Column("destination_id", sa.Text, sa.ForeignKey("destinations.id"), nullable=False, index=True),
    )
    op.create_table(
        "runs",
        sa.Column("serial", Serial, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("snapshot", sa.Text, nullable=False),
        sa.Column("parent_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), index=True),
        sa.Column("budget_scope", sa.Text, nullable=False),
        sa.Column("project", sa.Text, nullable=False),
        sa.Column("asker", sa.Text, nullable=False),
        sa.Column("asker_name", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("destination_id", sa.Text, sa.ForeignKey("destinations.id"), index=True),
        sa.Column("topic", sa.Text),
        sa.Column("private", sa.Boolean, nullable=False),
        sa.Column("request_key", sa.Text, unique=True),
        sa.Column("status", sa.Text, nullable=False, index=True),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("owner", sa.Text),
        sa.Column("lease_until", sa.DateTime),
        sa.Column("fruitless_claims", sa.Integer, nullable=False),
        sa.Column("restarted", sa.Boolean, nullable=False),
        sa.Column("stage", sa.Text),
        sa.Column("source_count", sa.Integer, nullable=False),
        sa.Column("facts", sa.Text, nullable=False),
        sa.Column("cost_usd", sa.Float),
        sa.Column("summary", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("detail", sa.Text),
        sa.Column("cancelled_by", sa.Text),
        sa.Column("cancelled_at", sa.DateTime),
        sa.Column("alert_due", sa.Boolean, nullable=False, index=True),
        sa.Column("archived", sa.Boolean, nullable=False),
        sa.Column("size", sa.BigInteger, index=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("started_at", sa.DateTime),
        sa.Column("progress_at", sa.DateTime),
        sa.Column("finished_at", sa.DateTime, index=True),
    )
    op.create_index("ix_runs_asker_created_at", "runs", ["asker", "created_at"])
    op.create_table(
        "run_steps",
        _run_id(),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("result", sa.LargeBinary, nullable=False),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("finished_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "run_files",
        _run_id(),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "run_events",
        _run_id(),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("data", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
    )


def _run_id() -> sa.Column[str]:
    return sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
