"""Reading and writing watches."""

from sqlalchemy import ColumnElement, select

from gateway.watches.model import Watch
from gateway.watches.tables import watches
from storage.transactions import Reader, Transaction


def matching(reader: Reader, *conditions: ColumnElement[bool]) -> list[Watch]:
    """Oldest first."""
    query = select(watches).where(*conditions).order_by(watches.c.created_at, watches.c.id)
    return [Watch(**row._asdict()) for row in reader.all(query)]


def add(tx: Transaction, watch: Watch) -> None:
    tx.insert(watches, **vars(watch))


def change(tx: Transaction, watch: Watch, **values: object) -> Watch:
    update = watches.update().where(watches.c.id == watch.id).values(**values)
    return Watch(**tx.all(update.returning(watches))[0]._asdict())


def remove(tx: Transaction, watch: Watch) -> None:
    tx.execute(watches.delete().where(watches.c.id == watch.id))
