from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, LargeBinary, Table, Text

from adapters.message import Message, Paragraph
from adapters.outbound import Part
from config.phrases import Phrase
from config.settings.alerts import Matcher
from notifications.model import Fallback, Notice
from storage.destinations import destinations
from storage.runs.tables import run_id_column
from storage.schema import Moment, Serial, Stored, metadata


def _other_delivery(name: str) -> Column[str]:
    return Column(name, Text, ForeignKey("deliveries.id", ondelete="SET NULL"), index=True)


def _owning_delivery() -> Column[str]:
    return Column("delivery_id", Text, ForeignKey("deliveries.id", ondelete="CASCADE"), primary_key=True)


alerts = Table(
    "alerts",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("event", Text, nullable=False),
    run_id_column(nullable=True),
    Column("notice", Stored(Notice), nullable=False),
    Column("episode", Text, unique=True),  # set for as long as the trouble lasts
    Column("raised_at", Moment, nullable=False, index=True),
)
deliveries = Table(
    "deliveries",
    metadata,
    Column("serial", Serial, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("route", Text, nullable=False),
    Column("event", Text, nullable=False),
    run_id_column(nullable=True),
    Column("alert_id", Text, ForeignKey("alerts.id", ondelete="SET NULL"), index=True),
    Column("destination_id", Text, ForeignKey(destinations.c.id), nullable=False),
    Column("addressed_to", Text, nullable=False),
    Column("thread", Text),
    _other_delivery("under"),
    _other_delivery("instead_of"),
    _other_delivery("carried_by"),
    Column("preface", Stored(tuple[Paragraph, ...])),
    Column("message", Stored(Message), nullable=False),
    Column("fallback", Stored(Fallback)),
    Column("state", Text, nullable=False),
    Column("detail", Stored(Phrase)),
    Column("revision", Integer, nullable=False),
    Column("stale", Boolean, nullable=False, index=True),
    Column("setbacks", Integer, nullable=False),
    Column("set_back_at", Moment, index=True),
    Column("looks", Integer, nullable=False),
    Column("look_at", Moment, index=True),
    Column("held_until", Moment, index=True),
    Column("due_at", Moment, nullable=False),
    Column("give_up_at", Moment, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("settled_at", Moment),
    Column("settled_by", Text),
    Column("prune_at", Moment, index=True),
    Index(None, "state", "destination_id", "serial"),
)
parts = Table(
    "delivery_parts",
    metadata,
    _owning_delivery(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("slot", Integer),
    Column("body", Stored(Part)),
    Column("file", Integer),
    Column("state", Text, nullable=False),
    Column("detail", Stored(Phrase)),
    Column("attempts", Integer, nullable=False),
    Column("in_flight", Boolean, nullable=False),
    Column("attempted_at", Moment),
    Column("sent_to", Text),
    Column("thread", Text, index=True),
    Column("chat", Text),
    Column("message_id", Text, index=True),
)
files = Table(
    "delivery_files",
    metadata,
    _owning_delivery(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
routes = Table(
    "routes",
    metadata,
    Column("name", Text, primary_key=True),
    Column("options", Text, nullable=False),
)
subscriptions = Table(
    "subscriptions",
    metadata,
    Column("account", Text, primary_key=True),
    Column("matcher", Stored(Matcher), nullable=False),
)
silences = Table(
    "silences",
    metadata,
    Column("id", Text, primary_key=True),
    Column("matcher", Stored(Matcher), nullable=False),
    Column("routes", Stored(tuple[str, ...]), nullable=False),
    Column("author", Text, nullable=False),
    Column("reason", Text),
    Column("created_at", Moment, nullable=False),
    Column("ends_at", Moment, nullable=False),
)
