"""The quick changes to a library, each audited, and how a library is listed."""

from collections.abc import Sequence
from typing import Any

from acquisition.urls import normalise
from config.addresses import Address
from config.errors import Invalid
from config.phrases import say
from config.spelling import suggestion
from gateway.access.people import Person
from research.libraries import queries, versions
from research.libraries.model import Chat, Library
from storage import audit, destinations
from storage.transactions import Reader, Transaction


def remove(tx: Transaction, library: Library, by: Person) -> None:
    versions.remove(tx, library)
    versions.prune(tx)
    audit.record(tx, by.account, say("library.audit_removed", name=library.name))


def remove_origin(tx: Transaction, library: Library, spellings: Sequence[str], by: Person) -> str:
    """Take out one folder, file or site, named by its label or its location. Returns the label."""
    origins, typed = queries.origins_of(tx, library.name), {normalise(each) for each in spellings}
    for origin in origins:
        if typed & {origin.label, normalise(origin.location)}:
            versions.remove_origin(tx, library, origin)
            versions.prune(tx)
            audit.record(
                tx, by.account, say("library.removed_origin", name=library.name, origin=origin.label)
            )
            return origin.label
    mend = suggestion(spellings[0], [origin.label for origin in origins])
    raise Invalid(say("library.no_such_origin", name=library.name, typed=spellings[0][:200], mend=mend))


def limit(tx: Transaction, name: str, channels: Sequence[Chat], by: Person) -> None:
    """With no channels, every chat may read it."""
    versions.update(tx, name, channels=tuple(dict.fromkeys(channels)))
    listed = ", ".join(addresses(tx, channels))
    what = (
        say("library.audit_limited", name=name, channels=listed)
        if channels
        else say("library.open", name=name)
    )
    audit.record(tx, by.account, what)


def set_local_only(tx: Transaction, name: str, is_on: bool, by: Person) -> None:
    versions.update(tx, name, local_only=is_on)
    audit.record(tx, by.account, say("library.local_only" if is_on else "library.not_local_only", name=name))


def chat_at(tx: Transaction, address: Address) -> Chat:
    return Chat(destination=destinations.ensure(tx, address), topic=address.topic)


def addresses(reader: Reader, channels: Sequence[Chat]) -> list[str]:
    return [str(destinations.address_of(reader, chat.destination, chat.topic)) for chat in channels]


def library_json(reader: Reader, library: Library) -> dict[str, Any]:
    """For the operator: it holds paths and the addresses of channels."""
    return {
        "name": library.name,
        "version": library.version,
        "files": library.file_count,
        "bytes": library.size,
        "project": library.project,
        "creator": library.creator,
        "local_only": library.local_only,
        "channels": addresses(reader, library.channels),
        "sources": [each.model_dump(exclude={"crawl"}) for each in queries.origins_of(reader, library.name)],
        "changed_at": library.changed_at.isoformat(timespec="milliseconds"),
    }
