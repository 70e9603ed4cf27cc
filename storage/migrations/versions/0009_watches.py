"""Watches."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "watches",
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("kind", "subject", "request", "creator")),
        sa.Column("destination_id", sa.Text, sa.ForeignKey("destinations.id"), nullable=False),
        sa.Column("private", sa.Boolean, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        *(sa.Column(name, sa.DateTime()) for name in ("due_at", "checked_at")),
        *(sa.Column(name, sa.Text) for name in ("topic", "schedule", "last_error", "coverage")),
        *(
            sa.Column(name, sa.Text, sa.ForeignKey("runs.id", ondelete="SET NULL"), index=True)
            for name in ("run_id", "baseline_id")
        ),
    )
    op.create_table(
        "watch_checks",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("watch_id", sa.Text, sa.ForeignKey("watches.id", ondelete="SET NULL"), index=True),
        sa.Column("kept_until", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "watch_findings",
        sa.Column("watch_id", sa.Text, sa.ForeignKey("watches.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("passages", sa.Text, nullable=False),
    )
