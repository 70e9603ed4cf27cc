"""A backup is a zip file: one moment's copy of the SQLite database, and the data folder's own files."""

import os
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from shutil import disk_usage
from tempfile import TemporaryDirectory

from pydantic import AwareDatetime, BaseModel

from acquisition.cache.tables import cached_bodies, cached_pages
from config.errors import Conflict, FootnotesError, Invalid
from config.hooks import HOOKS
from config.loading import Configuration
from config.phrases import say
from notifications.tables import routes
from storage.migrations import revisions
from storage.safe import installation_key, sealed_values

DATABASE, MANIFEST = "footnotes.db", "manifest.json"
# Named one by one, so that no file with a secret can slip in.
OWN_FILES = ("instructions", "playbooks", "saved", "checker-accuracy.json")
_LARGEST_MANIFEST = 2**20
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    sqlite3.DatabaseError,
)


class Manifest(BaseModel):
    made_at: AwareDatetime
    revision: str
    """Of the database's schema."""
    runs: int
    routes_left_out: tuple[str, ...]
    """Their URLs may be secrets, and the database is from a release that did not seal them."""
    key_fingerprint: str | None = None
    """Of the key that opens its sealed secrets, if it has any."""


@dataclass(frozen=True)
class Backup:
    manifest: Manifest
    size: int


def make(configuration: Configuration, file: Path, now: datetime, *, replace: bool) -> Backup:
    """The file appears whole and verified, or not at all."""
    database = sqlite_file(configuration)
    if not database.exists():
        raise Conflict(say("operating.nothing_to_back_up", home=str(configuration.home)))
    if file.is_dir() or not os.access(file.parent, os.W_OK) or _is_part_of(configuration.home, file):
        raise Invalid(say("operating.bad_backup_file", file=str(file)))
    if file.exists() and not replace:
        raise Conflict(say("operating.backup_exists", file=str(file)))
    try:
        with TemporaryDirectory(prefix=".footnotes-backup-", dir=file.parent) as scratch:
            copy, draft = Path(scratch, DATABASE), Path(scratch, "draft")
            manifest = _copy_database(database, copy, now)
            _pack(draft, manifest, copy, configuration.home)
            copy.unlink()
            unpack(draft, Path(scratch))  # as a restore would
            draft.replace(file)
    except (OSError, sqlite3.Error) as error:
        raise FootnotesError(say("operating.backup_failed", why=str(error))) from error
    return Backup(manifest, file.stat().st_size)


def unpack(file: Path, folder: Path) -> Manifest:
    """Checks the schema's version, every file's name and checksum, and the database's own integrity."""
    if not file.is_file():
        raise Invalid(say("operating.no_such_backup", file=str(file)))
    with _as_unusable(file), zipfile.ZipFile(file) as archive:
        with archive.open(MANIFEST) as described:
            manifest = Manifest.model_validate_json(described.read(_LARGEST_MANIFEST))
        if manifest.revision not in revisions():
            raise Invalid(say("operating.backup_too_new", file=str(file), revision=manifest.revision))
        for member in archive.namelist():
            parts = member.split("/")
            if ".." in parts or not (member in (DATABASE, MANIFEST) or parts[0] in OWN_FILES):
                raise zipfile.BadZipFile(member)
        needed = sum(member.file_size for member in archive.infolist())
        if needed > disk_usage(folder).free:
            raise FootnotesError(say("operating.no_room", folder=str(folder.parent), needed=needed / 2**20))
        archive.extractall(folder)
        with closing(sqlite3.connect(folder / DATABASE)) as database:
            [verdict] = database.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok" or _revision_of(database) != manifest.revision:
                raise sqlite3.DatabaseError(verdict)
    return manifest


def sqlite_file(configuration: Configuration) -> Path:
    if not isinstance(location := configuration.database_location, Path):
        raise Invalid(say("operating.on_postgres"), code="on_postgres")
    return location


@contextmanager
def _as_unusable(file: Path) -> Iterator[None]:
    try:
        yield
    except FootnotesError:
        raise
    except _DAMAGE as error:
        raise Invalid(say("operating.backup_damaged", file=str(file)), code="backup_damaged") from error


def _copy_database(database: Path, to: Path, now: datetime) -> Manifest:
    with (
        closing(sqlite3.connect(database)) as live,
        closing(sqlite3.connect(to, isolation_level=None)) as copy,
    ):
        live.backup(copy)  # in one step, and so from one snapshot, which holds up no writer
        copy.execute("PRAGMA journal_mode = OFF")
        for cache in (cached_pages, cached_bodies):
            copy.execute(f"DELETE FROM {cache.name}")
        is_hook = " OR ".join(f"json_extract(options, '$.to') LIKE '{kind}:%://%'" for kind in HOOKS)
        hooks = copy.execute(f"DELETE FROM {routes.name} WHERE {is_hook} RETURNING name").fetchall()
        copy.execute("VACUUM")  # or what was deleted would still be in the file
        [runs] = copy.execute("SELECT count(*) FROM runs").fetchone()
        left_out = tuple(name for [name] in hooks)
        return Manifest(
            made_at=now,
            revision=_revision_of(copy),
            runs=runs,
            routes_left_out=left_out,
            key_fingerprint=_key_needed(copy),
        )


def _key_needed(database: sqlite3.Connection) -> str | None:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [sealed_values.name]).fetchone():
        return None
    query = f"SELECT max(fingerprint) FROM {installation_key.name}, {sealed_values.name}"
    fingerprint: str | None = database.execute(query).fetchone()[0]
    return fingerprint


def _pack(draft: Path, manifest: Manifest, database: Path, home: Path) -> None:
    draft.touch(mode=0o600)
    with draft.open("wb") as stream:
        with zipfile.ZipFile(
            stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
            archive.write(database, DATABASE)
            for name in OWN_FILES:
                for path in _files_at(home / name):
                    archive.write(path, path.relative_to(home))
        stream.flush()
        os.fsync(stream.fileno())


def _files_at(path: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Through links too, and without hidden files such as `.env`."""
    if path.is_file():
        yield path
    elif path.is_dir() and path.resolve() not in above:
        for each in sorted(path.glob("[!.]*")):
            yield from _files_at(each, (*above, path.resolve()))


def _is_part_of(home: Path, file: Path) -> bool:
    """Of what is backed up, which a backup must neither overwrite nor join."""
    path, home = file.resolve(), home.resolve()
    is_database = path.parent == home and path.name.startswith(DATABASE)
    return is_database or any(path.is_relative_to(home / name) for name in OWN_FILES)


def _revision_of(database: sqlite3.Connection) -> str:
    return str(database.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])
