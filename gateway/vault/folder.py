"""The vault's files. A note is known as a run's by its front matter, so no other file is ever touched."""

import errno
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from config.ids import RunId

RUN_PROPERTY = "footnotes_run"
_SUBFOLDER = "research"
_HEAD_BYTES = 64 * 1024
_NO_HARD_LINKS = (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL)


def write_note(vault: Path, run_id: RunId, text: str) -> None:
    """As `<id>.md`, or as `<id>-2.md` if another file has that name. Writing it again changes nothing."""
    folder = vault / _SUBFOLDER
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = folder / f".{run_id}.{secrets.token_hex(4)}.part"
    try:
        with unfinished.open("xb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        for path in _names(folder, run_id):
            if _placed(unfinished, path) or _is_note_of(run_id, path):
                break
    finally:
        unfinished.unlink(missing_ok=True)
    _flush(folder)


def remove_note(vault: Path, run_id: RunId) -> None:
    """With its copies, and whatever a crash left of it."""
    vault.stat()  # a drive that is not mounted may still hold the note
    with suppress(FileNotFoundError, NotADirectoryError):
        for path in (vault / _SUBFOLDER).iterdir():
            is_leftover = path.name.startswith(f".{run_id}.") and path.suffix == ".part"
            if is_leftover or (path.name.startswith(run_id) and _is_note_of(run_id, path)):
                path.unlink(missing_ok=True)


def try_writing(vault: Path) -> None:
    (folder := vault / _SUBFOLDER).mkdir(parents=True, exist_ok=True)
    (trial := folder / f".{secrets.token_hex(4)}.part").touch()
    trial.unlink()


def _names(folder: Path, run_id: RunId) -> Iterator[Path]:
    yield folder / f"{run_id}.md"
    yield from (folder / f"{run_id}-{number}.md" for number in count(2))


def _placed(finished: Path, path: Path) -> bool:
    """A hard link appears whole, and fails where a rename would replace a file."""
    try:
        try:
            os.link(finished, path)
        except OSError as error:
            if error.errno not in _NO_HARD_LINKS:
                raise
            path.touch(exist_ok=False)  # on FAT and some network drives: take the name, then fill it
            finished.replace(path)
    except FileExistsError:
        return False
    return True


def _is_note_of(run_id: RunId, path: Path) -> bool:
    """Also after an editor has rewritten its front matter in its own style."""
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES).decode("utf-8-sig", errors="replace")
    front_matter = head.partition("\n---")[0] if head.startswith("---") else ""
    return bool(re.search(rf"""^{RUN_PROPERTY}: *["']?{run_id}["']?\s*$""", front_matter, re.MULTILINE))


def _flush(folder: Path) -> None:
    """So that the new name outlasts a power cut. Not every system can do this for a folder."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
