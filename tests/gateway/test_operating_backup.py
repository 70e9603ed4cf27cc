import json
import shutil
import stat
import zipfile
from dataclasses import replace

import pytest

from adapters.message import Message, Paragraph, Text
from config.errors import Conflict, Invalid
from config.loading import load
from config.settings.alerts import Route
from gateway.access.people import Person
from gateway.operating import backup
from gateway.operating.restore import Doubts, restore, restored_by_other_means
from notifications import receipts
from notifications.outbox import Letter, post
from storage.database import Database
from storage.runs import life, queries
from storage.runs.model import Child, Status
from tests.gateway.talking import held_run, pressed, results
from tests.support.gateway import environment, footnotes, in_process
from tests.support.runs import new_run
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough

HELLO = Message((Paragraph((Text("Hello there"),)),))


def configured(folder, **variables):
    folder.mkdir(exist_ok=True)
    return load(environment(folder, **variables), folder)


@pytest.fixture
async def made(tmp_path, clock):
    """A backup of a data folder with one run and a playbook."""
    configuration = configured(tmp_path)
    (configuration.home / "playbooks" / "tides").mkdir(parents=True)
    (configuration.home / "playbooks" / "tides" / "SKILL.md").write_text("Mind the tides.")
    async with Database.open(configuration.database_location, clock) as database:
        await database.write(lambda tx: life.end(tx, life.create(tx, new_run()), None))
    backup.make(configuration, tmp_path / "saved.zip", clock.now(), replace=False)
    return tmp_path / "saved.zip"


async def test_what_a_backup_had_under_way_is_not_repeated_without_a_person(tmp_path, clock, slack, site):
    file = tmp_path / "saved.zip"
    async with in_process(tmp_path, clock, slack) as gateway:
        configuration, database = gateway.app.configuration, gateway.app.database
        await held_run(slack, site)
        await gateway.outbox.settled("slack")
        letter = Letter(slack.public, HELLO, "reply", held_until=clock.now().replace(year=2999))
        waiting = await database.write(post, letter)
        backup.make(configuration, file, clock.now(), replace=False)
        with pytest.raises(Conflict, match="Stop it first"):
            await restore(configuration, clock, file, may_replace=True)
        site.release()
        await eventually(lambda: results(slack))

    restored = await restore(configuration, clock, file, may_replace=True)
    assert restored.doubts == Doubts(interrupted_runs=1, uncertain_deliveries=1)
    assert (restored.set_aside / "footnotes.db").exists()

    async with in_process(tmp_path, clock, slack) as gateway:
        interruption = await slack.message_with("a backup that has been restored", slack.public)
        await slack.message_with(waiting, slack.admin.direct)
        assert (await gateway.app.database.read(receipts.get, waiting)).state == "uncertain"
        assert len(results(slack)) == 1
        await pressed(slack, "Resume", interruption)
        await eventually(lambda: len(results(slack)) == 2)


async def test_a_backup_holds_no_secret_and_nothing_derived(tmp_path, start, clock):
    app = (await start()).app
    home = app.configuration.home
    for name in (".env", "footnotes.toml", "indexes/v1", "playbooks/.env", "instructions/writer.md"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text("# a line")
    hook = Route.model_validate({"name": "hook", "to": "webhook:https://hooks.example/s3cret-path"})
    await app.database.write(app.services.alerting.add_route, hook, Person.operator("cli", "admin"))

    made = backup.make(app.configuration, tmp_path / "saved.zip", clock.now(), replace=False)

    with zipfile.ZipFile(tmp_path / "saved.zip") as archive:
        assert archive.namelist() == ["manifest.json", "footnotes.db", "instructions/writer.md"]
        assert b"s3cret-path" not in archive.read("footnotes.db")
    assert (made.manifest.routes_left_out, made.manifest.key_fingerprint) == (
        (),
        app.configuration.key.fingerprint,
    )
    assert stat.S_IMODE((tmp_path / "saved.zip").stat().st_mode) == 0o600


async def test_nothing_is_overwritten_unasked(tmp_path, clock, made):
    configuration = configured(tmp_path)
    with pytest.raises(Conflict, match="--replace"):
        backup.make(configuration, made, clock.now(), replace=False)
    with pytest.raises(Invalid, match="cannot be written"):
        backup.make(configuration, configuration.database_location, clock.now(), replace=True)
    with pytest.raises(Conflict, match="--replace"):
        await restore(configuration, clock, made, may_replace=False)


def rewritten(members):
    def spoil(file):
        with zipfile.ZipFile(file) as archive:
            contents = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in (contents | members(contents)).items():
                archive.writestr(name, content)

    return spoil


def newer(contents):
    return {"manifest.json": json.dumps(json.loads(contents["manifest.json"]) | {"revision": "9999"})}


def blank_a_stretch(file):
    content = bytearray(file.read_bytes())
    content[1000:1100] = bytes(100)
    file.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda file: file.unlink(), "There is no file"),
        (lambda file: file.write_bytes(file.read_bytes()[:-200]), "not a whole backup"),
        (blank_a_stretch, "not a whole backup"),
        (rewritten(lambda had: {"footnotes.db": had["footnotes.db"][:20_000]}), "not a whole backup"),
        (rewritten(lambda _: {"playbooks/../.env": "A=1"}), "not a whole backup"),
        (rewritten(lambda _: {"manifest.json": "[]"}), "not a whole backup"),
        (rewritten(newer), "newer Footnotes"),
    ],
)
async def test_a_bad_backup_is_refused_and_changes_nothing(tmp_path, clock, made, spoil, complaint):
    configuration = configured(tmp_path)
    before = configuration.database_location.read_bytes()
    spoil(made)
    with pytest.raises(Invalid, match=complaint):
        await restore(configuration, clock, made, may_replace=True)
    assert configuration.database_location.read_bytes() == before
    assert [path.name for path in configuration.home.glob("re*")] == []


async def test_a_database_restored_by_another_tool_is_put_in_doubt_in_place(
    tmp_path, clock, database_location
):
    configuration = configured(tmp_path)
    if isinstance(database_location, str):
        configuration = configured(tmp_path, FOOTNOTES_DATABASE_URL=database_location)
        with pytest.raises(Invalid, match="pg_dump"):
            backup.make(configuration, tmp_path / "saved.zip", clock.now(), replace=False)
    else:
        configuration = replace(configuration, home=database_location.parent)

    def swarm(tx):
        parent = life.claim(tx, life.create(tx, new_run()), "a-worker")
        life.delegate(tx, parent, [Child("one", {}), Child("two", {})])

    async with Database.open(database_location, clock) as database:
        await database.write(swarm)
        assert await restored_by_other_means(configuration, clock) == Doubts(1, 0)
        assert [run.status for run in await database.read(queries.oldest)] == [Status.INTERRUPTED] * 3


async def test_restore_in_place_holds_back_what_a_copy_of_the_disk_had_under_way(
    tmp_path, clock, slack, site
):
    variables = environment(tmp_path, slack)
    async with in_process(tmp_path, clock, slack):
        await held_run(slack, site)
        refused = await footnotes(tmp_path, variables, "restore", "--in-place")
        assert (refused.status, "Stop it first" in refused.err) == (1, True)
    site.release()

    restored = await footnotes(tmp_path, variables, "restore", "--in-place", "--json")

    assert (restored.status, json.loads(restored.out)["interrupted_runs"]) == (0, 1)
    assert "revoked since work again" in restored.err
    async with in_process(tmp_path, clock, slack):
        interruption = await slack.message_with("a backup that has been restored", slack.public)
        assert results(slack) == []
        await pressed(slack, "Resume", interruption)
        await eventually(lambda: results(slack))


@pytest.mark.parametrize(
    ("present", "left"), [("went on", ["later"]), ("new", ["gone"]), ("damaged", ["gone"])]
)
async def test_a_revoked_token_comes_back_only_where_nothing_tells_of_its_end(tmp_path, present, left):
    async def command(*words):
        return json.loads((await footnotes(tmp_path, environment(tmp_path), *words, "--json")).out)

    token = await command("tokens", "issue", "gone")
    await command("backup", "saved.zip")
    await command("tokens", "revoke", token["id"])
    if present == "new":
        shutil.rmtree(tmp_path / "data")
    await command("tokens", "issue", "later")
    if present == "damaged":
        (tmp_path / "data" / "footnotes.db").write_bytes(b"no database" * 1000)

    restored = await command("restore", "saved.zip", "--replace")

    holders = [each["holder"].removeprefix("program:") for each in (await command("tokens", "list"))["items"]]
    assert (holders, restored["access_kept"]) == (left, present == "went on")


async def test_the_commands_carry_the_data_to_another_folder(tmp_path, made):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    saved = await footnotes(tmp_path, environment(tmp_path), "backup", "second.zip", "--json")
    restored = await footnotes(elsewhere, environment(elsewhere), "restore", "../second.zip")

    assert (json.loads(saved.out)["runs"], restored.status) == (1, 0)
    assert "Restored the backup" in restored.err
    assert (elsewhere / "data" / "playbooks" / "tides" / "SKILL.md").read_text() == "Mind the tides."
