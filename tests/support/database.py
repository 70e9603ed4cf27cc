"""Migrating takes longer than most tests do, so they start from a copy of one empty database."""

import tempfile
from functools import cache
from pathlib import Path

from sqlalchemy import create_engine

from storage.migrations import migrate


@cache
def empty_database():
    with tempfile.TemporaryDirectory() as folder:
        engine = create_engine(f"sqlite:///{folder}/empty.db", connect_args={"isolation_level": None})
        with engine.connect() as connection:
            migrate(connection)
        engine.dispose()
        return Path(folder, "empty.db").read_bytes()


def migrated(path):
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(empty_database())
    return path
