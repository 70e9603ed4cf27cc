import asyncio
import importlib
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine, text

from config.addresses import Address
from config.errors import ConfigError
from storage import destinations, engines, sqlite
from storage.database import Database, StorageFailed
from storage.migrations import STRUCTURE, revisions
from storage.schema import metadata
from tests.storage.structure import statements_of, statements_of_the_migrations

ROOT = Path(__file__).parents[2]


def chat(number):
    return Address("telegram", str(number))


async def test_the_migrations_build_exactly_the_tables_that_the_code_declares(either_db):
    for path in ROOT.glob("[!.t]*/**/*.py"):
        if " = Table(" in path.read_text() and "sqlalchemy" in path.read_text():
            importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))

    def differences(reader):
        return compare_metadata(MigrationContext.configure(reader._connection), metadata)

    assert await either_db.read(differences) == []


async def test_a_new_file_is_what_the_migrations_build_and_needs_none_of_them(tmp_path, clock, monkeypatch):
    monkeypatch.delattr("storage.database.migrate")
    stale = "run `python -m tests.storage.structure`"
    assert f"'{revisions()[-1]}'" in STRUCTURE.read_text(), stale
    async with Database.open(tmp_path / "new.db", clock):
        assert sorted(statements_of(tmp_path / "new.db")) == sorted(statements_of_the_migrations()), stale


async def test_a_failed_write_takes_no_other_of_its_group_with_it(either_db):
    def refused(tx):
        destinations.ensure(tx, chat(2))
        raise KeyError

    def clashing(tx):
        tx.insert(destinations.destinations, id=destinations.ensure(tx, chat(3)), address="")

    first, second, third, fourth = await asyncio.gather(
        either_db.write(destinations.ensure, chat(1)),
        either_db.write(refused),
        either_db.write(clashing),
        either_db.write(destinations.ensure, chat(4)),
        return_exceptions=True,
    )

    assert (type(second), type(third)) == (KeyError, StorageFailed)
    assert [await either_db.read(destinations.find, chat(n)) for n in (1, 2, 3, 4)] == [
        first,
        None,
        None,
        fourth,
    ]


async def test_a_lone_write_that_raises_keeps_nothing(either_db):
    with pytest.raises(ZeroDivisionError):
        await either_db.write(lambda tx: (destinations.ensure(tx, chat(1)), 1 / 0))
    assert await either_db.read(destinations.find, chat(1)) is None


async def test_cancelling_the_caller_does_not_lose_the_write(either_db):
    caller = asyncio.create_task(either_db.write(destinations.ensure, chat(1)))
    await asyncio.sleep(0)
    caller.cancel()

    assert await either_db.write(destinations.find, chat(1)) is not None


async def test_two_processes_take_turns_at_checking_and_writing(either_db, database_location, clock):
    async with Database.open(database_location, clock) as other:
        ids = await asyncio.gather(*(db.write(destinations.ensure, chat(1)) for db in (either_db, other) * 5))
    assert len(set(ids)) == 1


async def test_a_chat_that_moved_keeps_its_id(either_db):
    before = await either_db.write(destinations.ensure, chat(-1))

    await either_db.write(destinations.move, chat(-1), chat(-1001))

    assert await either_db.read(destinations.find, chat(-1001)) == before
    assert await either_db.read(destinations.address_of, before, "7") == Address("telegram", "-1001", "7")
    assert await either_db.read(destinations.names_of, before) == {"telegram:-1", "telegram:-1001"}


async def test_a_database_of_a_newer_release_is_left_alone(either_db, database_location, clock):
    await either_db.write(lambda tx: tx.execute(text("UPDATE alembic_version SET version_num = '9999'")))
    with pytest.raises(ConfigError, match="newer Footnotes"):
        async with Database.open(database_location, clock):
            pass


async def test_a_full_disk_is_reported_and_writing_goes_on_afterwards(db):
    def fill(tx):
        tx.value(text("PRAGMA max_page_count = 1"))
        try:
            tx.insert(destinations.destinations, id="big", address="x" * 1_000_000)
        finally:
            tx.value(text("PRAGMA max_page_count = 1000000"))

    with pytest.raises(StorageFailed, match="disk is full"):
        await db.write(fill)
    await db.write(destinations.find, chat(1))
    assert db.failure is not None, "a commit that stores nothing proves nothing"

    await db.write(destinations.ensure, chat(1))
    assert db.failure is None


async def test_a_lock_that_is_never_given_up_fails_the_write(database_location, clock, monkeypatch):
    for module in (engines, sqlite):
        monkeypatch.setattr(module, "LOCK_WAIT_SECONDS", 0.1)
    is_sqlite = isinstance(database_location, Path)
    url = f"sqlite:///{database_location}" if is_sqlite else database_location.replace(":", "+psycopg:", 1)
    async with Database.open(database_location, clock) as database:
        with create_engine(url, poolclass=NullPool).connect() as other:
            engines.begin_writing(other)
            with pytest.raises(StorageFailed, match="lock"):
                await database.write(destinations.ensure, chat(1))
        await database.write(destinations.ensure, chat(1))
        assert (database.failure, "lock" in database.latest_outage.why) == (None, True)


async def test_a_heavy_read_leaves_the_event_loop_free(db):
    counting = text(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 200000)"
        " SELECT max(n) FROM numbers"
    )
    heavy = asyncio.create_task(db.read(lambda reader: reader.value(counting)))

    assert await db.read(destinations.find, chat(1)) is None
    await db.read(destinations.find, chat(1))
    assert not heavy.done()
    assert await heavy == 200_000


async def test_a_write_that_waits_for_the_lock_leaves_the_event_loop_free(db, tmp_path):
    with closing(sqlite3.connect(tmp_path / "footnotes.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = asyncio.create_task(db.write(destinations.ensure, chat(1)))
        for _ in range(3):
            assert await db.read(destinations.find, chat(1)) is None
        other.execute("COMMIT")

    assert await waiting == await db.read(destinations.find, chat(1))


async def test_sqlite_is_durable_and_enforces_foreign_keys_after_migrating(db, tmp_path):
    pragmas = [
        await db.write(lambda tx, p=p: tx.value(text(f"PRAGMA {p}"))) for p in ("synchronous", "foreign_keys")
    ]
    assert pragmas == [2, 1]
    assert sqlite3.connect(tmp_path / "footnotes.db").execute("PRAGMA journal_mode").fetchone() == ("wal",)


async def test_a_file_that_is_no_database_is_named_as_such(tmp_path, clock):
    (tmp_path / "footnotes.db").write_text("not a database, and long enough for its header to be read" * 9)
    with pytest.raises(StorageFailed, match="not a database"):
        async with Database.open(tmp_path / "footnotes.db", clock):
            pass
