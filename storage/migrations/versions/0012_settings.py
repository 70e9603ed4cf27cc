"""Sealed secrets, the key's fingerprint, and the settings and instructions that the panel stores."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "sealed_values",
        sa.Column("label", sa.Text, primary_key=True),
        sa.Column("sealed", sa.Text, nullable=False),
    )
    op.create_table("installation_key", sa.Column("fingerprint", sa.Text, primary_key=True))
    op.create_table(
        "overrides",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table("overrides_stamp", sa.Column("stamp", sa.Text, primary_key=True))
