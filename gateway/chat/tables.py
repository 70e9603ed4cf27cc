from sqlalchemy import Column, ForeignKey, Integer, Table, Text, UniqueConstraint

from storage.destinations import destinations
from storage.runs.tables import run_id_column
from storage.schema import Moment, metadata

inbox = Table(
    "inbox",
    metadata,
    Column("key", Text, primary_key=True),
    Column("sender", Text, nullable=False),
    Column("received_at", Moment, nullable=False, index=True),
)
errands = Table(
    "errands",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("answer_to", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("claims", Integer, nullable=False),
)
adapter_state = Table(
    "adapter_state",
    metadata,
    Column("platform", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
channels = Table(
    "channels",
    metadata,
    Column("destination_id", Text, ForeignKey(destinations.c.id), primary_key=True),
    Column("language", Text),
    Column("timezone", Text),
    Column("project", Text),
    Column("model", Text),
)
conversations = Table(
    "conversations",
    metadata,
    run_id_column(primary_key=True),
    Column("destination_id", Text, ForeignKey(destinations.c.id), primary_key=True),
    Column("topic", Text),
    Column("root", Text, nullable=False),
)
buttons = Table(
    "buttons",
    metadata,
    Column("id", Text, primary_key=True),
    Column("action", Text, nullable=False),
    Column("subject", Text, nullable=False),
    UniqueConstraint("subject", "action"),
)
