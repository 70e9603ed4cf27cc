"""Libraries and projects."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _file_columns() -> list[sa.Column[Any]]:
    return [
        sa.Column("name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("label", "title", "content_hash")),
        sa.Column("digest", sa.Text, nullable=False, index=True),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("read_at", sa.DateTime(), nullable=False),
        sa.Column("mark", sa.Text, nullable=False),
    ]


def upgrade() -> None:
    op.create_table(
        "libraries",
        sa.Column("name", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("version", "first_version", "file_count")),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("removed", "local_only")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("creator", "project", "channels")),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "library_origins",
        sa.Column("library", sa.Text, sa.ForeignKey("libraries.name"), primary_key=True),
        sa.Column("label", sa.Text, primary_key=True),
        sa.Column("origin", sa.Text, nullable=False),
    )
    op.create_table(
        "library_texts",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("packed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "library_files",
        sa.Column("library", sa.Text, sa.ForeignKey("libraries.name"), primary_key=True),
        sa.Column("dropped_in", sa.Integer),
        *_file_columns(),
        sa.Column("added_in", sa.Integer, primary_key=True, autoincrement=False),
    )
    op.create_table(
        "library_drafts",
        sa.Column("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        *_file_columns(),
    )
    op.create_table(
        "projects",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("options", sa.Text, nullable=False),
    )
