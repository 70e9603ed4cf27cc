"""`python -m tests.storage.structure` writes what the migrations build into the file of a new database."""

import sqlite3
from contextlib import closing
from tempfile import NamedTemporaryFile

from storage.migrations import STRUCTURE
from tests.support.database import empty_database

HEADER = "-- What the migrations build on SQLite. Written by `python -m tests.storage.structure`.\n"


def statements_of(path):
    with closing(sqlite3.connect(path)) as database:
        made = [
            sql for [sql] in database.execute("SELECT sql FROM sqlite_schema WHERE sql > '' ORDER BY rowid")
        ]
        rows = [line.removesuffix(";") for line in database.iterdump() if line.startswith("INSERT")]
    return [" ".join(each.split()) for each in (*made, *rows)]


def statements_of_the_migrations():
    with NamedTemporaryFile() as file:
        file.write(empty_database())
        file.flush()
        return statements_of(file.name)


if __name__ == "__main__":
    STRUCTURE.write_text(HEADER + "".join(f"{each};\n" for each in statements_of_the_migrations()))
