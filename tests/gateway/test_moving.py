import json
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine, func, select

from config.errors import Conflict, FootnotesError, Invalid
from config.loading import load
from gateway.home import as_the_gateway
from gateway.operating.moving import move
from storage import copying, migrations
from storage.database import Database
from storage.runs import files, life, queries
from storage.runs.tables import runs
from tests.conftest import empty_postgres_database
from tests.gateway.test_operating_status import a_bad_day
from tests.support.database import migrated
from tests.support.gateway import environment, footnotes
from tests.support.ports import free_port
from tests.support.runs import new_run

AWKWARD = "tab\t, line\r\n, \\N, \\., 'quotes\", %s, عربي and 🌊"


@pytest.fixture
def url():
    with empty_postgres_database() as url:
        yield url


@pytest.fixture
def configuration(tmp_path, url):
    return load(environment(tmp_path, FOOTNOTES_DATABASE_URL=url), tmp_path)


@pytest.fixture
async def source(tmp_path, clock):
    def fill(tx):
        a_bad_day(tx)
        run = life.create(tx, new_run(question=AWKWARD))
        files.keep(tx, run.id, "every byte", files.pack(bytes(range(256))))

    file = migrated(tmp_path / "data" / "footnotes.db")
    async with Database.open(file, clock) as database:
        await database.write(fill)
    return file


def alter(file, statement, *values):
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute(statement, values)


async def runs_in(url, clock):
    async with Database.open(url, clock) as database:
        return await database.read(lambda reader: reader.value(select(func.count()).select_from(runs)))


async def test_everything_arrives_the_source_is_untouched_and_work_goes_on(tmp_path, source, url, clock):
    before, variables = source.read_bytes(), environment(tmp_path, FOOTNOTES_DATABASE_URL=url)
    (source.parent / "playbooks").mkdir()
    (source.parent / "secret.key").write_text("k" * 40)
    assert (await footnotes(tmp_path, variables, "status")).status == 0, "a look at the target does no harm"

    moved = await footnotes(tmp_path, variables, "move-to-postgres")

    assert moved.status == 0, moved.err
    assert f"  {source.parent / 'secret.key'}\n  {source.parent / 'playbooks'}\n" in moved.out
    assert source.read_bytes() == before
    async with Database.open(url, clock) as database:
        new = await database.write(life.create, new_run())
        awkward = await database.read(lambda reader: reader.value(select(runs.c.id).filter_by(serial=3)))
        assert (new.serial, (await database.read(queries.get, awkward)).question) == (4, AWKWARD)
        assert await database.read(files.read, awkward, "every byte") == bytes(range(256))

    again = await footnotes(tmp_path, variables, "move-to-postgres", "--json")
    assert (again.status, json.loads(again.out)["code"]) == (1, "data_exists")
    assert await runs_in(url, clock) == 4


async def test_a_move_that_fails_keeps_nothing_and_can_be_made_again(
    configuration, source, url, clock, monkeypatch
):
    async def fails(words):
        with pytest.raises(FootnotesError, match=words):
            await move(configuration)
        assert await runs_in(url, clock) == 0

    alter(source, "CREATE TABLE notes (text)")
    await fails("no part of Footnotes: notes")
    alter(source, "DROP TABLE notes")

    alter(source, "UPDATE metered_calls SET what = ?", "a\0b")
    await fails("refused the rows of `?metered_calls")
    alter(source, "UPDATE metered_calls SET what = 'ab'")

    def meanwhile(change):
        def continue_sequences(target, table):
            change(target)

        return monkeypatch.setattr(copying, "_continue_sequences", continue_sequences)

    meanwhile(lambda target: target.execute(runs.update().values(asker_name="altered on the way")))
    await fails("runs.* did not read back")
    meanwhile(lambda target: alter(source, "UPDATE runs SET asker_name = random()"))
    await fails("wrote to the SQLite database during the move")
    monkeypatch.undo()

    assert (await move(configuration)).rows["runs"] == 3


async def test_an_earlier_releases_database_is_moved_and_still_serves_that_release(configuration):
    configuration.home.mkdir()
    file = configuration.home / "footnotes.db"
    engine = create_engine(f"sqlite:///{file}")
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(migrations.HERE))
        command.upgrade(config, "0009")
        connection.exec_driver_sql(
            "INSERT INTO origin_pauses VALUES ('https://a.test', '2999-01-01 00:00:00')"
        )
    engine.dispose()
    before = file.read_bytes()

    moved = await move(configuration)

    assert (moved.rows["origin_pauses"], moved.rows["turn_tickets"], file.read_bytes()) == (1, 0, before)


async def test_what_is_wrong_before_a_move_is_named(tmp_path):
    nobody = f"postgresql://footnotes:hunter2@127.0.0.1:{free_port()}/footnotes"
    configuration = load(environment(tmp_path, FOOTNOTES_DATABASE_URL=nobody), tmp_path)
    with pytest.raises(Invalid, match="FOOTNOTES_DATABASE_URL"):
        await move(load(environment(tmp_path), tmp_path))
    with pytest.raises(Conflict, match="no SQLite database"):
        await move(configuration)

    file = migrated(configuration.home / "footnotes.db")
    with as_the_gateway(configuration.home), pytest.raises(Conflict, match="Stop it first"):
        await move(configuration)
    with pytest.raises(FootnotesError, match="The move failed") as unreachable:
        await move(configuration)
    assert "hunter2" not in str(unreachable.value.phrase)

    file.write_text("not a database, and long enough for its header to be read" * 9)
    with pytest.raises(FootnotesError, match="could not be copied"):
        await move(configuration)
