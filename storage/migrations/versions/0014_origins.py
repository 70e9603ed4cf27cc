"""Limits that hold across processes."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "turn_tickets",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("line", sa.Text, nullable=False, index=True),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "turn_paces",
        sa.Column("line", sa.Text, primary_key=True),
        sa.Column("next_start", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "provider_rests",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.Column("why", sa.Text, nullable=False),
    )
