from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, LargeBinary, Table, Text

from research.libraries.model import Chat, Origin
from storage.runs.tables import run_id_column
from storage.schema import Moment, Stored, metadata

libraries = Table(
    "libraries",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("first_version", Integer, nullable=False),
    Column("removed", Boolean, nullable=False),
    Column("creator", Text, nullable=False),
    Column("project", Text, nullable=False),
    Column("local_only", Boolean, nullable=False),
    Column("channels", Stored(tuple[Chat, ...]), nullable=False),
    Column("file_count", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("changed_at", Moment, nullable=False),
)
origins = Table(
    "library_origins",
    metadata,
    Column("library", Text, ForeignKey(libraries.c.name), primary_key=True),
    Column("label", Text, primary_key=True),
    Column("origin", Stored(Origin), nullable=False),
)
texts = Table(
    "library_texts",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)


def _file_columns() -> list[Column[Any]]:
    return [
        Column("name", Text, primary_key=True),
        Column("label", Text, nullable=False),
        Column("title", Text, nullable=False),
        Column("digest", Text, nullable=False, index=True),
        Column("content_hash", Text, nullable=False),
        Column("size", Integer, nullable=False),
        Column("read_at", Moment, nullable=False),
        # What tells that it is unchanged: a file's size and time, or a page's validators and links.
        Column("mark", Text, nullable=False),
    ]


# A row belongs to every version from `added_in` up to, and not including, `dropped_in`.
files = Table(
    "library_files",
    metadata,
    Column("library", Text, ForeignKey(libraries.c.name), primary_key=True),
    *_file_columns(),
    Column("added_in", Integer, primary_key=True, autoincrement=False),
    Column("dropped_in", Integer),
)
# What a run has read so far. It becomes a version all at once, or never.
drafts = Table("library_drafts", metadata, run_id_column(primary_key=True), *_file_columns())
