"""Secrets in the database, each sealed with the installation's key. See docs/secrets.md."""

from dataclasses import dataclass

from sqlalchemy import Column, Table, Text, bindparam, select

from config.installation_key import CannotOpen, InstallationKey
from storage.schema import metadata
from storage.transactions import Reader, Transaction

sealed_values = Table(
    "sealed_values",
    metadata,
    Column("label", Text, primary_key=True),
    Column("sealed", Text, nullable=False),
)
installation_key = Table("installation_key", metadata, Column("fingerprint", Text, primary_key=True))

_SEALED = select(sealed_values.c.sealed).where(sealed_values.c.label == bindparam("label"))
_FINGERPRINT = select(installation_key.c.fingerprint)


@dataclass(frozen=True)
class Safe:
    key: InstallationKey
    is_shared: bool = False
    """Other machines use the database too, so theirs must be the same key even while nothing is sealed."""

    def put(self, tx: Transaction, label: str, secret: str) -> None:
        if wrong_key := self.trouble(tx):
            raise wrong_key
        tx.upsert(sealed_values, {"label": label}, sealed=self.key.seal(secret, label))
        self.adopt_key(tx)

    def get(self, reader: Reader, label: str) -> str | None:
        """Raises `CannotOpen`."""
        sealed = reader.value(_SEALED, label=label)
        return None if sealed is None else self.key.open(sealed, label)

    def drop(self, tx: Transaction, label: str) -> bool:
        return tx.execute(sealed_values.delete().where(sealed_values.c.label == label)) > 0

    def labels(self, reader: Reader) -> list[str]:
        return sorted(reader.values(select(sealed_values.c.label)))

    def locked(self, reader: Reader) -> list[str]:
        """The labels of what this key does not open."""
        return [label for label in self.labels(reader) if not self._opens(reader, label)]

    def trouble(self, reader: Reader) -> CannotOpen | None:
        """Set when the database goes with another key than this one."""
        needed = reader.value(_FINGERPRINT)
        if needed is None or self.key.matches(needed) or not (self.is_shared or self.labels(reader)):
            return None
        return self.key.instead_of(needed)

    def is_key_new(self, reader: Reader) -> bool:
        """There is a key that the database does not know, and has no reason to refuse."""
        is_unknown = self.key.exists and self.key.fingerprint != reader.value(_FINGERPRINT)
        return is_unknown and not self.trouble(reader)

    def adopt_key(self, tx: Transaction) -> None:
        """What was sealed with another key stays locked until it is entered again."""
        tx.execute(installation_key.delete())
        tx.insert(installation_key, fingerprint=self.key.fingerprint)

    def _opens(self, reader: Reader, label: str) -> bool:
        try:
            self.get(reader, label)
        except CannotOpen:
            return False
        return True
