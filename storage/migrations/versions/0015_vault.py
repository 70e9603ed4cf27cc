"""The notes that the vault holds or is owed."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "vault_notes",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="SET NULL"), index=True),
        sa.Column("folder", sa.Text),
        sa.Column("written", sa.Boolean, nullable=False, index=True),
    )
