"""The inbox, buttons, channels, access and the audit trail."""

import sqlalchemy as sa
from alembic import op

from storage.schema import Serial

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    _chat()
    _access()
    op.create_table(
        "audit",
        sa.Column("serial", Serial, primary_key=True),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("what", sa.Text, nullable=False),
    )


def _chat() -> None:
    op.create_table(
        "inbox",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("sender", sa.Text, nullable=False),
        sa.Column("received_at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table(
        "errands",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("answer_to", sa.Text, nullable=False),
        sa.Column("language", sa.Text, nullable=False),
        sa.Column("claims", sa.Integer, nullable=False),
    )
    op.create_table(
        "adapter_state",
        sa.Column("platform", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "channels",
        sa.Column("destination_id", sa.Text, sa.ForeignKey("destinations.id"), primary_key=True),
        sa.Column("language", sa.Text),
        sa.Column("timezone", sa.Text),
        sa.Column("project", sa.Text),
        sa.Column("model", sa.Text),
    )
    op.create_table(
        "conversations",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("destination_id", sa.Text, sa.ForeignKey("destinations.id"), primary_key=True),
        sa.Column("topic", sa.Text),
        sa.Column("root", sa.Text, nullable=False),
    )
    op.create_table(
        "buttons",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False),
        sa.UniqueConstraint("subject", "action"),
    )


def _access() -> None:
    op.create_table(
        "grants",
        sa.Column("entry", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, nullable=False),
    )
    op.create_table(
        "linked_accounts",
        sa.Column("account", sa.Text, primary_key=True),
        sa.Column("person", sa.Text, nullable=False, index=True),
    )
    op.create_table(
        "access_requests",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("account", sa.Text, nullable=False, unique=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("asked_in", sa.Text, nullable=False),
        sa.Column("denied", sa.Boolean, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "one_time_codes",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("purpose", sa.Text, nullable=False),
        sa.Column("issuer", sa.Text, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
