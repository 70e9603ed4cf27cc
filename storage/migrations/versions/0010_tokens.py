"""Tokens, replies that are given again, and what makes lists of runs quick."""

import sqlalchemy as sa
from alembic import op

from storage.runs.questions import folded

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("account", sa.Text, nullable=False, index=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "crowds", "label", "issued_by")),
        sa.Column("role", sa.Text),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime()),
    )
    op.create_table(
        "kept_replies",
        sa.Column("key", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("request", "reply")),
        sa.Column("kept_until", sa.DateTime(), nullable=False, index=True),
    )
    listed = ["archived", "serial", "parent_id", "origin", "status", "kind", "project", "asker"]
    op.create_index("ix_runs_listed", "runs", [*listed, "destination_id", "topic", "private"])
    _index_questions()


def _index_questions() -> None:
    serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    run = sa.ForeignKey("runs.serial", ondelete="CASCADE")
    questions = op.create_table(
        "run_questions",
        sa.Column("serial", serial, run, primary_key=True, autoincrement=False),
        sa.Column("words", sa.Text, nullable=False),
    )
    asked = op.get_bind().exec_driver_sql("SELECT serial, question FROM runs")
    op.bulk_insert(questions, [{"serial": row.serial, "words": folded(row.question)} for row in asked])
