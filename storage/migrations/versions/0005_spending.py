"""Gates, the ledger of metered calls, and what is known of providers and of the gateway."""

import sqlalchemy as sa
from alembic import op

from storage.schema import Serial

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "run_gates",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("subject", sa.LargeBinary, nullable=False),
        sa.Column("opened_at", sa.DateTime, nullable=False),
        sa.Column("reminded", sa.Boolean, nullable=False),
        sa.Column("verdict", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("decided_by", sa.Text),
        sa.Column("decided_at", sa.DateTime),
    )
    op.create_table(
        "metered_calls",
        sa.Column("serial", Serial, primary_key=True),
        sa.Column("run_id", sa.Text, index=True),
        sa.Column("budget_scope", sa.Text, index=True),
        sa.Column("person", sa.Text),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("provider", sa.Text, nullable=False),
        sa.Column("what", sa.Text, nullable=False),
        sa.Column("is_paid", sa.Boolean, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("usd", sa.Float),
        sa.Column("tokens", sa.Integer, nullable=False),
        sa.Column("input_tokens", sa.Integer),
        sa.Column("output_tokens", sa.Integer),
        sa.Column("credits", sa.Float),
        sa.Column("started_at", sa.DateTime, nullable=False, index=True),
        sa.Column("finished_at", sa.DateTime),
    )
    op.create_table(
        "providers",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("trouble", sa.Text),
        sa.Column("why", sa.Text),
        sa.Column("observed_at", sa.DateTime),
        sa.Column("balance", sa.Float),
        sa.Column("unit", sa.Text),
        sa.Column("balance_at", sa.DateTime),
        sa.Column("balance_asked_at", sa.DateTime),
    )
    op.create_table(
        "provider_refusals",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("trouble", sa.Text, primary_key=True),
        sa.Column("why", sa.Text),
    )
    op.create_table(
        "gateway_pulse",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("platforms", sa.Text, nullable=False),
    )
