from sqlalchemy import Boolean, Column, Integer, LargeBinary, Table, Text

from storage.schema import Moment, metadata

cached_bodies = Table(
    "cached_bodies",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)
cached_pages = Table(
    "cached_pages",
    metadata,
    Column("key", Text, primary_key=True),  # a URL can be too long for PostgreSQL to index
    Column("host", Text, nullable=False),
    Column("digest", Text, nullable=False, index=True),
    Column("size", Integer, nullable=False),
    Column("content_type", Text),
    Column("backend", Text, nullable=False),
    Column("etag", Text),
    Column("last_modified", Text),
    Column("private", Boolean, nullable=False),
    Column("checked_at", Moment, nullable=False, index=True),
)
