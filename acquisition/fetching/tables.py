from sqlalchemy import Column, LargeBinary, Table, Text

from config.phrases import Phrase
from storage.schema import Moment, Stored, metadata

robots_files = Table(
    "robots_files",
    metadata,
    Column("origin", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
    Column("refusal_code", Text),
    Column("refusal", Stored(Phrase)),
    Column("expires_at", Moment, nullable=False, index=True),
)
origin_pauses = Table(
    "origin_pauses",
    metadata,
    Column("origin", Text, primary_key=True),
    Column("until", Moment, nullable=False),
)
