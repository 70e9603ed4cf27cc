"""Stored routes, members' own routes, and silences."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "routes",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("options", sa.Text, nullable=False),
    )
    op.create_table(
        "subscriptions",
        sa.Column("account", sa.Text, primary_key=True),
        sa.Column("matcher", sa.Text, nullable=False),
    )
    op.create_table(
        "silences",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("matcher", sa.Text, nullable=False),
        sa.Column("routes", sa.Text, nullable=False),
        sa.Column("author", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("ends_at", sa.DateTime, nullable=False),
    )
