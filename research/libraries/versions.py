"""Every change to a library's files makes a version, in one transaction. An older one stays while in use."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, exists, func, literal, not_, select

from config.errors import Conflict
from config.ids import RunId
from config.phrases import say
from config.sizes import MEBIBYTE
from research.libraries import queries
from research.libraries.model import Change, Harvest, Library, Origin, Target
from research.libraries.queries import in_version, present_in
from research.libraries.tables import drafts, files, libraries, origins, texts
from storage.runs.model import ENDED
from storage.runs.tables import runs
from storage.transactions import Reader, Transaction

ALLOWANCE = 1024 * MEBIBYTE
_NAMES_AT_ONCE = 500
_UNFINISHED = runs.c.status.not_in(ENDED)


class LibraryFull(Conflict):
    code = "library_full"

    def __init__(self, name: str, allowance: int) -> None:
        super().__init__(say("library.full", name=name, megabytes=allowance // MEBIBYTE))


class ChangedMeanwhile(Conflict):
    code = "library_changed"

    def __init__(self, name: str) -> None:
        super().__init__(say("library.changed_meanwhile", name=name))


def commit(
    tx: Transaction, run_id: RunId, target: Target, harvests: Sequence[Harvest], allowance: int
) -> Change:
    """Make the run's draft the library's next version, unless it is the same as the present one."""
    before = _claimed(tx, target)
    for harvest in harvests:
        if not harvest.failure:
            _note_origin(tx, before.name, harvest.origin)
    gone = [name for harvest in harvests for name in harvest.gone]
    removed = sum(_drop(tx, before, files.c.name.in_(names)) for names in _batches(gone))
    changed, added = _take_draft(tx, before, run_id)
    after = _advance(tx, before) if removed or changed or added else before
    if after.size > max(allowance, before.size):
        raise LibraryFull(before.name, allowance)
    return Change(
        library=after.name,
        version=after.version,
        file_count=after.file_count,
        added=added,
        changed=changed,
        removed=removed,
        limited=bool(after.channels),
        skipped=tuple(each for harvest in harvests for each in harvest.skipped),
        shortfalls=tuple(filter(None, (harvest.failure or harvest.cut_short for harvest in harvests))),
    )


def remove_origin(tx: Transaction, library: Library, origin: Origin) -> Library:
    tx.execute(origins.delete().where(origins.c.library == library.name, origins.c.label == origin.label))
    _drop(tx, library, files.c.label == origin.label)
    return _advance(tx, library)


def remove(tx: Transaction, library: Library) -> None:
    tx.execute(origins.delete().where(origins.c.library == library.name))
    _drop(tx, library)
    _advance(tx, library)
    update(tx, library.name, removed=True)


def update(tx: Transaction, name: str, /, **values: object) -> None:
    tx.execute(libraries.update().where(libraries.c.name == name).values(**values))


def in_use(reader: Reader) -> set[tuple[str, int]]:
    """Each library's present version, and those of runs that may still read."""
    snapshots = reader.values(select(runs.c.snapshot).where(_UNFINISHED))
    # A research run names them in its scope, and a search at the top of its snapshot.
    scopes = [each.get("research", {}).get("scope", each) for each in snapshots]
    pinned = {(each["library"], each["library_version"]) for each in scopes if each.get("library_version")}
    return pinned | {(library.name, library.version) for library in queries.every(reader)}


def prune(tx: Transaction) -> None:
    """Delete the files and texts that neither a version in use nor a run's draft holds."""
    unheld = (not_(in_version(name, version)) for name, version in in_use(tx))
    tx.execute(files.delete().where(files.c.dropped_in.is_not(None), *unheld))
    tx.execute(drafts.delete().where(drafts.c.run_id.not_in(select(runs.c.id).where(_UNFINISHED))))
    holders = (exists().where(table.c.digest == texts.c.digest) for table in (files, drafts))
    tx.execute(texts.delete().where(*map(not_, holders)))


def _claimed(tx: Transaction, target: Target) -> Library:
    """The library that the run was allowed to write to, and not one that has taken its name since."""
    library = queries.find(tx, target.name)
    if library is None and target.first_version is None:
        return _create(tx, target)
    if library and library.first_version == target.first_version:
        return library
    terms = ("creator", "local_only", "channels")
    is_as_ordered = library and all(getattr(library, term) == getattr(target, term) for term in terms)
    if library and target.first_version is None and is_as_ordered:
        return library
    raise ChangedMeanwhile(target.name)


def _create(tx: Transaction, target: Target) -> Library:
    version = tx.value(select(libraries.c.version).where(libraries.c.name == target.name)) or 0
    row: dict[str, Any] = dict(target) | {
        "first_version": version + 1,
        "version": version,
        "changed_at": tx.now,
    }
    library = Library(**row, file_count=0, size=0)
    values = {key: value for key, value in vars(library).items() if key != "name"}
    tx.upsert(libraries, {"name": library.name}, **values, removed=False)
    return library


def _note_origin(tx: Transaction, library: str, origin: Origin) -> None:
    query = select(origins.c.origin).where(origins.c.library == library, origins.c.label == origin.label)
    if (known := tx.value(query)) and known.location != origin.location:
        raise ChangedMeanwhile(library)
    tx.upsert(origins, {"library": library, "label": origin.label}, origin=origin)


def _take_draft(tx: Transaction, library: Library, run_id: RunId) -> tuple[int, int]:
    """How many files it changed, and how many it added."""
    ours, present = drafts.c.run_id == run_id, present_in(library.name)
    redrafted = ours & (drafts.c.name == files.c.name)
    is_same = (drafts.c.content_hash == files.c.content_hash) & (drafts.c.title == files.c.title)
    changed = _drop(tx, library, exists().where(redrafted, ~is_same))
    seen_again = {name: drafts.c[name] for name in ("label", "mark", "read_at")}
    tx.execute(files.update().where(present, redrafted).values(seen_again))

    columns = [column for column in drafts.c if column.name != "run_id"]
    new = select(literal(library.name), literal(library.version + 1), *columns)
    new = new.where(ours, ~exists().where(present, files.c.name == drafts.c.name))
    insert = files.insert().from_select(["library", "added_in", *(each.name for each in columns)], new)
    inserted = tx.execute(insert.execution_options(preserve_rowcount=True))
    tx.execute(drafts.delete().where(ours))
    return changed, inserted - changed


def _drop(tx: Transaction, library: Library, *which: ColumnElement[bool]) -> int:
    present = files.update().where(present_in(library.name), *which)
    return tx.execute(present.values(dropped_in=library.version + 1))


def _advance(tx: Transaction, library: Library) -> Library:
    totals = select(func.count().label("files"), func.sum(files.c.size).label("size"))
    [total] = tx.all(totals.where(present_in(library.name)))
    count, size = total.files, total.size or 0
    values = {"version": library.version + 1, "file_count": count, "size": size, "changed_at": tx.now}
    update(tx, library.name, **values)
    return Library(**vars(library) | values)


def _batches(names: Sequence[str]) -> Iterator[Sequence[str]]:
    return (names[start : start + _NAMES_AT_ONCE] for start in range(0, len(names), _NAMES_AT_ONCE))
