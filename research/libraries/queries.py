"""Reading libraries."""

from collections.abc import Collection
from dataclasses import fields

from sqlalchemy import ColumnElement, select

from research.libraries.model import File, Library, Origin
from research.libraries.tables import files, libraries, origins, texts
from storage.transactions import Reader

_EVER = select(*(libraries.c[each.name] for each in fields(Library)))
_LIBRARIES = _EVER.where(~libraries.c.removed)
_BY_NAME = _LIBRARIES.order_by(libraries.c.name)


def find(reader: Reader, name: str) -> Library | None:
    row = reader.first(_LIBRARIES.where(libraries.c.name == name)) if name.isprintable() else None
    return Library(**row._asdict()) if row else None


def latest_called(reader: Reader, name: str) -> Library | None:
    """Even if it has been removed, since its terms still bind the reports that quote it."""
    row = reader.first(_EVER.where(libraries.c.name == name))
    return Library(**row._asdict()) if row else None


def every(reader: Reader) -> list[Library]:
    return [Library(**row._asdict()) for row in reader.all(_BY_NAME)]


def bytes_used(reader: Reader) -> dict[str, int]:
    """What counts against each library's allowance: its present documents, before compression."""
    return {library.name: library.size for library in every(reader)}


def origins_of(reader: Reader, library: str) -> list[Origin]:
    query = select(origins.c.origin).where(origins.c.library == library).order_by(origins.c.label)
    return list(reader.values(query))


def files_in(reader: Reader, library: str, version: int) -> list[File]:
    """By name, in the same order on every database."""
    query = select(*(files.c[each.name] for each in fields(File))).where(in_version(library, version))
    return sorted((File(**row._asdict()) for row in reader.all(query)), key=lambda file: file.name)


def names_in(reader: Reader, library: str, version: int) -> list[str]:
    return sorted(reader.values(select(files.c.name).where(in_version(library, version))))


def marks(reader: Reader, library: str, origin: Origin) -> dict[str, str]:
    query = select(files.c.name, files.c.mark).where(present_in(library), files.c.label == origin.label)
    return dict(sorted((row.name, row.mark) for row in reader.all(query)))


def marks_of_pages(reader: Reader, library: str) -> dict[str, str]:
    """Of all its sites, since two of them may share pages."""
    sites = [origin for origin in origins_of(reader, library) if origin.crawl]
    return {url: mark for site in sites for url, mark in marks(reader, library, site).items()}


def packed_texts(reader: Reader, digests: Collection[str]) -> dict[str, bytes]:
    return {row.digest: row.packed for row in reader.all(select(texts).where(texts.c.digest.in_(digests)))}


def present_in(library: str) -> ColumnElement[bool]:
    return (files.c.library == library) & files.c.dropped_in.is_(None)


def in_version(library: str, version: int) -> ColumnElement[bool]:
    still_there = files.c.dropped_in.is_(None) | (files.c.dropped_in > version)
    return (files.c.library == library) & (files.c.added_in <= version) & still_there
