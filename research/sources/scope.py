"""Which files a scope names. Light to import, because every door checks a scope before a run exists."""

import os
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from acquisition.extraction import READABLE_SUFFIXES
from config.errors import Invalid
from config.phrases import say
from config.spelling import nearest, suggestion
from research.spec import Scope

MANUAL = "manual"
_PACKAGE = Path(__file__).parents[1]
_NAMES_OFFERED = 12
_NOT_DOCUMENTS = (".", "~$", "node_modules", "__pycache__")


def check_scope(scope: Scope) -> None:
    """Raises `Invalid` with the cause and the mend."""
    if not (scope.library_version or files_of(scope) or scope.web or scope.links or scope.attachments):
        raise Invalid(say("research.no_scope"))


def files_of(scope: Scope) -> dict[str, Path]:
    """The scope's folder, or the manual, by the names under which their files are cited."""
    files = _library(scope.library) if scope.library else {}
    if scope.corpus:
        files |= files_in_folder(scope.corpus)
    if not scope.files:
        return files
    if not files:
        raise Invalid(say("research.files_need_a_library"))
    return {name: files[name] for name in chosen(scope.files, list(files))}


def chosen(typed: Sequence[str], names: list[str]) -> list[str]:
    """The files that `files:` means. Raises `Invalid` for a word that means none."""
    paths = {name: _comparable(name) for name in names}
    return list(dict.fromkeys(name for each in typed for name in _meant(each, paths)))


def _library(name: str) -> dict[str, Path]:
    if name.lower() != MANUAL:
        raise Invalid(say("research.unknown_library", name=name, suggestion=suggestion(name, [MANUAL])))
    shipped = _PACKAGE / MANUAL
    root = shipped if shipped.is_dir() else _PACKAGE.parent / "docs"
    if not (files := {f"{MANUAL}/{file}": path for file, path in _documents(root) if path.suffix == ".md"}):
        raise Invalid(say("research.empty_library", name=MANUAL))
    return files


def files_in_folder(typed: str) -> dict[str, Path]:
    root = Path(os.path.expanduser(typed))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if not (os.path.isdir(root) and os.access(root, os.R_OK | os.X_OK)):  # noqa: PTH112 (nor for a long name)
        raise Invalid(say("research.missing_folder", folder=typed))
    files = dict(_documents(root))
    if not any(map(is_document, files.values())):
        raise Invalid(say("research.empty_folder", folder=typed))
    return files


def is_document(path: Path) -> bool:
    return path.suffix.lower() in READABLE_SUFFIXES or not path.suffix


def printable(path: str) -> str:
    """A file's name may hold bytes that are no UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def _documents(root: Path) -> Iterator[tuple[str, Path]]:
    """In a fixed order. Hidden files are left out, and so are links that lead out of the folder."""
    inside = root.resolve()
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(_NOT_DOCUMENTS))
        prefix = Path(folder).relative_to(root)
        for name in sorted(names):
            path = Path(folder, name)
            leads_out = path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(inside)
            if not (name.startswith(_NOT_DOCUMENTS) or leads_out):
                yield printable((prefix / name).as_posix()), path


def _meant(typed: str, paths: dict[str, str]) -> list[str]:
    """A file is named by any tail of its path, with or without its suffix, and a subfolder by its name."""
    wanted = _comparable(typed.strip().replace("\\", "/").removeprefix("./").strip("/"))
    found = [
        name
        for name, path in paths.items()
        if f"{wanted}/" in f"{path}/" or path.rpartition(".")[0].endswith(wanted)
    ]
    if found:
        return found
    short = [name.rstrip("/").rpartition("/")[2] for name in paths]
    offered = short if nearest(typed, short) else short[:_NAMES_OFFERED]
    raise Invalid(say("research.unknown_file", name=typed, suggestion=suggestion(typed, offered)))


def _comparable(path: str) -> str:
    return "/" + unicodedata.normalize("NFC", path).casefold()
