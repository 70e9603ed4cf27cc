from sqlalchemy import Boolean, Column, Table, Text

from storage.schema import Moment, Stored, metadata

grants = Table(
    "grants",
    metadata,
    Column("entry", Text, primary_key=True),
    Column("role", Text, nullable=False),
)
linked_accounts = Table(
    "linked_accounts",
    metadata,
    Column("account", Text, primary_key=True),
    Column("person", Text, nullable=False, index=True),
)
access_requests = Table(
    "access_requests",
    metadata,
    Column("id", Text, primary_key=True),
    Column("account", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("asked_in", Text, nullable=False),
    Column("denied", Boolean, nullable=False),
    Column("expires_at", Moment, nullable=False),
)
one_time_codes = Table(
    "one_time_codes",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("purpose", Text, nullable=False),
    Column("issuer", Text, nullable=False),
    Column("expires_at", Moment, nullable=False),
)
tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("account", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("crowds", Stored(tuple[str, ...]), nullable=False),
    Column("role", Text),
    Column("label", Text, nullable=False),
    Column("issued_by", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("expires_at", Moment),
)
