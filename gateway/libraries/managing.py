"""The quick changes to a library, each audited, and how a library is listed."""

from collections.abc import Sequence
from typing import Any

from acquisition.urls import normalise
from config.addresses import Address
from config.clock import iso
from config.errors import Conflict, Invalid
from config.phrases import Phrase, say
from config.spelling import suggestion
from gateway.access.people import Person
from research.libraries import queries, versions
from research.libraries.model import Chat, Library
from storage import audit, destinations
from storage.transactions import Reader, Transaction


def remove(tx: Transaction, library: Library, by: Person) -> Phrase:
    versions.remove(tx, library)
    versions.prune(tx)
    audit.record(tx, by.account, say("library.audit_removed", name=library.name))
    return say("library.removed", name=library.name)


def remove_origin(tx: Transaction, library: Library, spellings: Sequence[str], by: Person) -> Phrase:
    """Take out one folder, file or site, named by its label or its location."""
    origins, typed = queries.origins_of(tx, library.name), {normalise(each) for each in spellings}
    origin = next((each for each in origins if typed & {each.label, normalise(each.location)}), None)
    if origin is None:
        mend = suggestion(spellings[0], [each.label for each in origins])
        raise Invalid(say("library.no_such_origin", name=library.name, typed=spellings[0][:200], mend=mend))
    versions.remove_origin(tx, library, origin)
    versions.prune(tx)
    done = say("library.removed_origin", name=library.name, origin=origin.label)
    audit.record(tx, by.account, done)
    return done


def set_terms(
    tx: Transaction,
    name: str,
    by: Person,
    *,
    channels: Sequence[Chat] | None = None,
    local_only: bool | None = None,
    project: str | None = None,
) -> None:
    """None leaves a term as it is. With an empty list of channels, every chat may read the library."""
    if channels is not None:
        versions.update(tx, name, channels=tuple(dict.fromkeys(channels)))
        limited = say("library.audit_limited", name=name, channels=", ".join(addresses(tx, channels)))
        audit.record(tx, by.account, limited if channels else say("library.open", name=name))
    if local_only is not None:
        versions.update(tx, name, local_only=local_only)
        audit.record(
            tx, by.account, say("library.local_only" if local_only else "library.not_local_only", name=name)
        )
    if project is not None:
        versions.update(tx, name, project=project)


def confine(tx: Transaction, name: str, cleared: Sequence[Address]) -> None:
    """For a library that takes a private host's pages, which only the `cleared` chats may read."""
    library, chats = queries.find(tx, name), tuple(dict.fromkeys(chat_at(tx, each) for each in cleared))
    assert library
    if not library.channels:
        versions.update(tx, name, channels=chats)
    elif not all(any(c.includes(each.destination, each.topic) for c in chats) for each in library.channels):
        raise Conflict(say("library.too_open_for_private_hosts", name=name), code="library_too_open")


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
        "changed_at": iso(library.changed_at),
    }
