"""The rows, and the stamp by which every process notices that they have changed."""

from typing import Any, Literal

from pydantic import JsonValue
from sqlalchemy import Column, Table, Text, select

from config.ids import new_id
from storage.schema import Stored, metadata
from storage.transactions import Reader, Transaction

Kind = Literal["setting", "role", "playbook"]

overrides = Table(
    "overrides",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", Stored(JsonValue), nullable=False),
)
stamps = Table("overrides_stamp", metadata, Column("stamp", Text, primary_key=True))
_STAMP = select(stamps.c.stamp)


def every(reader: Reader, kind: Kind) -> dict[str, Any]:
    rows = reader.all(select(overrides).where(overrides.c.kind == kind).order_by(overrides.c.name))
    return {row.name: row.value for row in rows}


def put(tx: Transaction, kind: Kind, name: str, value: object) -> None:
    """None takes the override away."""
    if value is None:
        tx.execute(overrides.delete().where(overrides.c.kind == kind, overrides.c.name == name))
    else:
        tx.upsert(overrides, {"kind": kind, "name": name}, value=value)
    touch(tx)


def stamp(reader: Reader) -> str | None:
    found: str | None = reader.value(_STAMP)
    return found


def touch(tx: Transaction) -> None:
    tx.execute(stamps.delete())
    tx.insert(stamps, stamp=new_id("o"))
