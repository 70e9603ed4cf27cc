"""Data that the repository does not hold. A test that needs it skips where it is absent."""

from pathlib import Path

import pytest

SHARED = Path(__file__).parents[3] / "shared"
SQLITE_DOC = Path("/usr/share/doc/sqlite3")


def shared(relative):
    if not (path := SHARED / relative).exists():
        pytest.skip(f"needs the public data ../shared/{relative}", allow_module_level=True)
    return path


def sqlite_doc():
    if not (SQLITE_DOC / "wal.html").exists():
        pytest.skip("needs Debian's package sqlite3-doc", allow_module_level=True)
    return SQLITE_DOC
