"""The panel's sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "panel_sessions",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("is_link", sa.Boolean, nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        *(sa.Column(name, sa.Text) for name in ("sender", "token_id", "flash")),
    )
