"""Alerts, and the outbox with its receipts."""

import sqlalchemy as sa
from alembic import op

from storage.schema import Serial

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("serial", Serial, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("event", sa.Text, nullable=False),
        _reference("run_id", "runs.id", "CASCADE"),
        sa.Column("notice", sa.Text, nullable=False),
        sa.Column("episode", sa.Text, unique=True),
        sa.Column("raised_at", sa.DateTime, nullable=False, index=True),
    )
    op.create_table(
        "deliveries",
        sa.Column("serial", Serial, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("route", sa.Text, nullable=False),
        sa.Column("event", sa.Text, nullable=False),
        _reference("run_id", "runs.id", "CASCADE"),
        _reference("alert_id", "alerts.id", "SET NULL"),
        sa.Column("destination_id", sa.Text, sa.ForeignKey("destinations.id"), nullable=False),
        sa.Column("addressed_to", sa.Text, nullable=False),
        sa.Column("thread", sa.Text),
        _reference("under", "deliveries.id", "SET NULL"),
        _reference("instead_of", "deliveries.id", "SET NULL"),
        _reference("carried_by", "deliveries.id", "SET NULL"),
        sa.Column("preface", sa.Text),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("fallback", sa.Text),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("detail", sa.Text),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("stale", sa.Boolean, nullable=False, index=True),
        sa.Column("setbacks", sa.Integer, nullable=False),
        sa.Column("set_back_at", sa.DateTime, index=True),
        sa.Column("looks", sa.Integer, nullable=False),
        sa.Column("look_at", sa.DateTime, index=True),
        sa.Column("held_until", sa.DateTime, index=True),
        sa.Column("due_at", sa.DateTime, nullable=False),
        sa.Column("give_up_at", sa.DateTime, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("settled_at", sa.DateTime),
        sa.Column("settled_by", sa.Text),
        sa.Column("prune_at", sa.DateTime, index=True),
        sa.Index("ix_deliveries_state_destination_id_serial", "state", "destination_id", "serial"),
    )
    op.create_table(
        "delivery_parts",
        *_numbered_in_a_delivery(),
        sa.Column("slot", sa.Integer),
        sa.Column("body", sa.Text),
        sa.Column("file", sa.Integer),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("detail", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("in_flight", sa.Boolean, nullable=False),
        sa.Column("attempted_at", sa.DateTime),
        sa.Column("sent_to", sa.Text),
        sa.Column("thread", sa.Text, index=True),
        sa.Column("chat", sa.Text),
        sa.Column("message_id", sa.Text, index=True),
    )
    op.create_table(
        "delivery_files",
        *_numbered_in_a_delivery(),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("media_type", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )


def _reference(name: str, target: str, on_delete: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, sa.ForeignKey(target, ondelete=on_delete), index=True)


def _numbered_in_a_delivery() -> tuple[sa.Column[str], sa.Column[int]]:
    delivery = sa.ForeignKey("deliveries.id", ondelete="CASCADE")
    return (
        sa.Column("delivery_id", sa.Text, delivery, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    )
