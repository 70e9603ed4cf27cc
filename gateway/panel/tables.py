from sqlalchemy import Boolean, Column, Table, Text

from adapters.inbound import Sender
from config.phrases import Phrase
from storage.schema import Moment, Stored, metadata

sessions = Table(
    "panel_sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("is_link", Boolean, nullable=False),
    Column("expires_at", Moment, nullable=False),
    # One of these two says on what the session stands.
    Column("sender", Stored(Sender)),
    Column("token_id", Text),
    Column("flash", Stored(Phrase)),
)
