"""Rows name a chat by an id of ours, so a chat whose platform id changes keeps all that it had."""

from dataclasses import replace

from sqlalchemy import Column, ForeignKey, Table, Text, bindparam, select

from config.addresses import Account, Address
from config.ids import DestinationId, new_id
from storage.schema import metadata
from storage.transactions import Reader, Transaction

destinations = Table(
    "destinations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("address", Text, nullable=False),
)
aliases = Table(
    "destination_aliases",
    metadata,
    Column("address", Text, primary_key=True),
    Column("destination_id", Text, ForeignKey("destinations.id"), nullable=False, index=True),
)

_BY_ALIAS = select(aliases.c.destination_id).where(aliases.c.address == bindparam("address"))
_ALIASES_OF = select(aliases.c.address).where(aliases.c.destination_id == bindparam("id"))
_ADDRESS_OF = select(destinations.c.address).where(destinations.c.id == bindparam("id"))


def find(reader: Reader, address: Address) -> DestinationId | None:
    """The id of the whole chat; a topic is kept beside it."""
    found: DestinationId | None = reader.value(_BY_ALIAS, address=str(address.whole_chat))
    return found


def ensure(tx: Transaction, address: Address) -> DestinationId:
    if known := find(tx, address):
        return known
    new = DestinationId(new_id("c"))
    tx.insert(destinations, id=new, address=str(address.whole_chat))
    tx.insert(aliases, address=str(address.whole_chat), destination_id=new)
    return new


def address_of(reader: Reader, destination: DestinationId, topic: str | None = None) -> Address:
    """Where the chat is now."""
    return replace(Address.stored(reader.value(_ADDRESS_OF, id=destination)), topic=topic)


def names_of(reader: Reader, destination: DestinationId) -> set[str]:
    """Every address that the chat has had."""
    return set(reader.values(_ALIASES_OF, id=destination))


def ensure_direct(tx: Transaction, account: Account, chat: Address) -> DestinationId:
    """A platform has an id of its own for the direct chat with a person. Both names are one destination."""
    direct = ensure(tx, account.direct)
    if chat != account.direct and find(tx, chat) != direct:
        tx.upsert(aliases, {"address": str(chat.whole_chat)}, destination_id=direct)
    return direct


def move(tx: Transaction, old: Address, new: Address) -> None:
    kept, address = ensure(tx, old), str(new.whole_chat)
    tx.execute(destinations.update().where(destinations.c.id == kept).values(address=address))
    # The new id may have been heard from first. Rows made then still lead to the right place.
    tx.upsert(aliases, {"address": address}, destination_id=kept)
