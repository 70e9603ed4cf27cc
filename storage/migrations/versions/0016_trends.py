"""Wider indexes, from which the sums by day are read."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.drop_index("ix_metered_calls_started_at")
    op.create_index(
        "ix_metered_calls_by_day", "metered_calls", ["started_at", "provider", "state", "is_paid", "usd"]
    )
    op.drop_index("ix_runs_finished_at")
    op.create_index("ix_runs_by_day", "runs", ["finished_at", "status", "parent_id"])
