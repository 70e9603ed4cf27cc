"""What sites told us: their robots.txt, and how long to stay away."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "robots_files",
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.Column("refusal_code", sa.Text),
        sa.Column("refusal", sa.Text),
        sa.Column("expires_at", sa.DateTime(), nullable=False, index=True),
    )
    op.create_table(
        "origin_pauses",
        sa.Column("origin", sa.Text, primary_key=True),
        sa.Column("until", sa.DateTime(), nullable=False),
    )
