"""Who may read a library and who may change it. To a chat that may not read one, it does not exist."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from config.errors import Conflict, Forbidden, Invalid
from config.phrases import say
from config.spelling import suggestion
from gateway.access.people import Person
from gateway.access.visibility import Readers
from research.libraries import queries
from research.libraries.model import Chat, Library, Target
from research.sources.scope import MANUAL, chosen
from storage.runs.model import DEFAULT_PROJECT
from storage.transactions import Reader

_NAME = re.compile(r"\w[\w.-]{0,39}")


@dataclass(frozen=True)
class Pinned:
    version: int | None = None
    """None for the manual, which is read from the product's own files."""
    local_only: bool = False
    limited: bool = False
    """Only some channels may read it, so a run in it is private."""


def pin(reader: Reader, name: str, files: Sequence[str], readers: Readers | None) -> Pinned:
    """The library as it is now. The version is kept for a run that is made in the same transaction."""
    if plain_name(name) == MANUAL:
        return Pinned()
    library = readable(reader, name, readers)
    if not library.file_count:
        raise Invalid(say("library.empty", name=library.name), code="empty_library")
    if files:
        chosen(files, queries.names_in(reader, library.name, library.version))
    return Pinned(library.version, library.local_only, bool(library.channels))


def visible(reader: Reader, readers: Readers | None) -> list[Library]:
    return [library for library in queries.every(reader) if may_read(library, readers)]


def names(reader: Reader, readers: Readers | None) -> list[str]:
    return [*(library.name for library in visible(reader, readers)), MANUAL]


def readable(reader: Reader, name: str, readers: Readers | None) -> Library:
    if plain_name(name) == MANUAL:
        raise Invalid(say("library.built_in"))
    library = queries.find(reader, plain_name(name))
    if library and may_read(library, readers):
        return library
    mend = suggestion(name, names(reader, readers))
    raise Invalid(say("research.unknown_library", name=name[:40], suggestion=mend), code="unknown_library")


def changeable(reader: Reader, name: str, person: Person, readers: Readers | None) -> Library:
    library = readable(reader, name, readers)
    if not owns(person, library):
        raise Forbidden(say("library.not_yours", name=library.name))
    return library


def target(
    reader: Reader,
    name: str,
    person: Person,
    readers: Readers | None,
    *,
    private: bool = False,
    project: str = DEFAULT_PROJECT,
) -> Target:
    """Where a run may put files. A library that is begun in a private chat is limited to that chat."""
    name = checked_name(name)
    if library := queries.find(reader, name):
        if not may_read(library, readers):
            raise Conflict(say("library.name_taken", name=name))
        changeable(reader, name, person, readers)
        return Target.model_validate(library, from_attributes=True)
    channels = (here(readers),) if private and readers else ()
    return Target(name=name, creator=str(person.account), project=project, channels=channels)


def here(readers: Readers) -> Chat:
    assert readers.destination
    return Chat(destination=readers.destination, topic=readers.topic)


def may_read(library: Library, readers: Readers | None) -> bool:
    """None stands for the operator's own doors."""
    if readers is None or not library.channels or (readers.alone and owns(readers.alone, library)):
        return True
    return any(chat.includes(readers.destination, readers.topic) for chat in library.channels)


def plain_name(typed: str) -> str:
    return unicodedata.normalize("NFC", typed.strip(" `\"'").lower())


def checked_name(typed: str) -> str:
    name = plain_name(typed)
    if name == MANUAL:
        raise Invalid(say("library.built_in"))
    if not _NAME.fullmatch(name) or name.endswith("."):
        raise Invalid(say("library.bad_name", typed=typed[:40]))
    return name


def owns(person: Person, library: Library) -> bool:
    return person.is_admin or library.creator in person.accounts
