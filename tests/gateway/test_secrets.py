import json
import logging
import sqlite3
import stat
import zipfile
from contextlib import closing

import aiohttp
import pytest

from config.errors import ConfigError, Conflict, Invalid
from config.installation_key import CannotOpen, InstallationKey
from config.loading import load
from config.logs import configure_logs
from config.settings.alerts import Route
from gateway.access.people import Person
from gateway.app import open_app
from gateway.doctor import examine
from gateway.operating import backup
from gateway.overrides import changes
from notifications import receipts
from tests.gateway.talking import told
from tests.support.database import migrated
from tests.support.gateway import ADMIN_TOKEN, environment, footnotes, in_process
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough

ADMIN = Person.operator("cli", "admin")
FIRST, SECOND = "1" * 32, "2" * 32


def hook(url, name="hook"):
    return Route.model_validate({"name": name, "to": f"webhook:{url}"})


def stored_bytes(home):
    return b"".join(path.read_bytes() for path in home.glob("footnotes.db*"))


def configured(folder, **variables):
    folder.mkdir(exist_ok=True)
    return load(environment(folder, **variables), folder)


async def receipt_of_a_test(app, route):
    delivery = await app.database.write(app.services.alerting.test_route, route, ADMIN)

    async def settled():
        receipt = await app.database.read(receipts.get, delivery)
        return receipt.state != "requested" and receipt

    return await eventually(settled)


async def key_finding(configuration, clock):
    return next(each for each in await examine(configuration, clock, live=False) if each.subject == "key")


def test_the_key_is_made_once_for_its_owner_alone_and_opens_only_what_it_sealed(tmp_path):
    key = InstallationKey(None, tmp_path)
    assert not key.exists
    sealed = key.seal("a secret", "here")
    assert [path.name for path in tmp_path.iterdir()] == ["secret.key"]
    assert stat.S_IMODE(key.file.stat().st_mode) == 0o600
    assert (
        InstallationKey(key.file.read_text().strip(), tmp_path / "other").open(sealed, "here") == "a secret"
    )
    assert key.seal("a secret", "here") != sealed
    assert key.derive("links") != key.derive("sealing")
    for spoilt, label in ((sealed, "there"), (sealed[:-8], "here"), ("a secret", "here")):
        with pytest.raises(CannotOpen, match="was changed in the database"):
            key.open(spoilt, label)
    with pytest.raises(CannotOpen, match=key.fingerprint):
        InstallationKey(FIRST, tmp_path).open(sealed, "here")
    with pytest.raises(ConfigError, match="fewer than 32"):
        InstallationKey("short", tmp_path).derive("links")


@pytest.mark.parametrize(
    "saved", [f"\ufeff{FIRST}\r\n".encode(), f" “{FIRST}”\n\n".encode(), f"{FIRST}\r\n".encode("utf-16")]
)
def test_a_key_is_the_same_however_an_editor_saved_it(tmp_path, saved):
    (tmp_path / "secret.key").write_bytes(saved)
    assert InstallationKey(None, tmp_path).fingerprint == InstallationKey(FIRST, tmp_path).fingerprint


async def test_no_door_leaves_a_secret_readable_in_the_database_or_a_backup(
    tmp_path, clock, start, telegram, site
):
    gateway = await start(telegram)
    app, home = gateway.app, gateway.app.configuration.home
    site.serve("/s3cret-api", "")
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {ADMIN_TOKEN}"}) as http:
        body, once = {"name": "api", "to": f"webhook:{site.url('/s3cret-api')}"}, {"Idempotency-Key": "k"}
        assert (await http.post(f"{gateway.url}/api/v1/routes", json=body, headers=once)).status == 201
    to = f"apprise:json://me:s3cret-cli@127.0.0.1:{site.port}/s3cret-cli"
    assert (await footnotes(tmp_path, environment(tmp_path), "routes", "add", "cli", "--to", to)).status == 0
    for typed in ("add to:webhook:{}", 'add "{}"', "remove {}", "test {}"):
        words = typed.format("https://h.example/s3cret")
        assert "is a secret" in (await told(telegram, f"/footnotes route {words}", user=telegram.admin)).text
    await app.database.write(changes.set_secret, app.current, "BRAVE_API_KEY", "s3cret-brave", ADMIN)

    assert (await receipt_of_a_test(app, "api")).state == "delivered"
    assert (await receipt_of_a_test(app, "cli")).state != "delivered"  # the site has no such page
    assert "/s3cret-api" in site.paths
    backup.make(app.configuration, tmp_path / "saved.zip", clock.now(), replace=False)
    with zipfile.ZipFile(tmp_path / "saved.zip") as archive:
        saved = b"".join(map(archive.read, archive.namelist()))
    for content in (stored_bytes(home), saved):
        assert b"webhook:127.0.0.1~" in content
        assert b"s3cret" not in content
        assert (home / "secret.key").read_bytes().strip() not in content


async def test_urls_that_an_earlier_release_stored_are_sealed_and_go_on_working(tmp_path, clock, start, site):
    site.serve("/s3cret", "")
    configuration = configured(tmp_path)
    with closing(sqlite3.connect(migrated(configuration.database_location))) as database, database:
        for name in ("kept", "removed"):
            options = json.dumps({"name": name, "to": f"webhook:{site.url('/s3cret')}", "severity": "error"})
            database.execute("INSERT INTO routes VALUES (?, ?)", (name, options))
        database.execute("DELETE FROM routes WHERE name = 'removed'")
    made = backup.make(configuration, tmp_path / "saved.zip", clock.now(), replace=False)
    assert made.manifest.routes_left_out == ("kept",)
    assert b"s3cret" in stored_bytes(configuration.home)

    app = (await start()).app

    assert b"s3cret" not in stored_bytes(configuration.home)
    assert (await app.database.read(app.services.alerting.routes.get, "kept")).severity == "error"
    assert (await receipt_of_a_test(app, "kept")).state == "delivered"


async def test_a_restore_names_the_key_that_it_needs_and_the_rest_works_without(tmp_path, clock, site):
    site.serve("/s3cret", "")
    old, new = configured(tmp_path / "old"), tmp_path / "new"
    migrated(old.database_location)
    async with open_app(old, clock) as app:
        await app.database.write(app.services.alerting.add_route, hook(site.url("/s3cret")), ADMIN)
        await app.database.write(changes.set_secret, app.current, "BRAVE_API_KEY", "s3cret", ADMIN)
        await app.database.write(changes.set_settings, app.current, {"budgets.run_usd": "7"}, ADMIN)
    backup.make(old, tmp_path / "saved.zip", clock.now(), replace=False)

    new.mkdir()
    restored = await footnotes(new, environment(new), "restore", tmp_path / "saved.zip")
    said = " ".join(restored.err.split())
    assert restored.status == 0
    assert old.key.fingerprint in said
    assert "FOOTNOTES_SECRET_KEY" in said
    async with in_process(new, clock) as gateway:
        app = gateway.app
        assert old.key.fingerprint in str(gateway.notices[0])
        assert (app.current.settings.budgets.run_usd, app.current.secrets.brave_api_key) == (7, None)
        refused = await receipt_of_a_test(app, "hook")
        assert refused.state == "refused"
        assert old.key.fingerprint in str(refused.detail)
        with pytest.raises(CannotOpen):
            await app.database.write(app.services.alerting.add_route, hook(site.url("/b"), "other"), ADMIN)
    assert (await key_finding(configured(new), clock)).verdict == "failed"

    async with in_process(new, clock, FOOTNOTES_SECRET_KEY=old.key.file.read_text()) as gateway:
        assert (gateway.notices, gateway.app.current.secrets.brave_api_key) == ((), "s3cret")
        assert (await receipt_of_a_test(gateway.app, "hook")).state == "delivered"


async def test_a_lost_key_can_be_given_up(tmp_path, clock):
    first, second = (configured(tmp_path, FOOTNOTES_SECRET_KEY=key) for key in (FIRST, SECOND))
    migrated(first.database_location)
    async with open_app(first, clock) as app:
        for name in ("BRAVE_API_KEY", "JINA_API_KEY"):
            await app.database.write(changes.set_secret, app.current, name, "the-old-one", ADMIN)
    async with open_app(second, clock) as app:
        await app.database.write(changes.adopt_key, app.current, ADMIN)
        await app.database.write(changes.set_secret, app.current, "BRAVE_API_KEY", "the-new-one", ADMIN)
        assert await app.database.read(app.current.safe.locked) == ["secret:JINA_API_KEY"]
        await app.database.write(changes.remove_secret, app.current, "JINA_API_KEY", ADMIN)
    assert (await key_finding(second, clock)).verdict == "ok"


async def test_another_key_is_refused_where_machines_share_the_database(tmp_path, clock, database_location):
    shared = {"FOOTNOTES_DATABASE_URL": database_location} if isinstance(database_location, str) else {}
    first, second = (configured(tmp_path, FOOTNOTES_SECRET_KEY=key, **shared) for key in (FIRST, SECOND))
    if not shared:
        migrated(first.database_location)
    async with open_app(first, clock) as one, open_app(second, clock) as other:
        assert one.configuration.warnings == ()
        told_of = [str(each) for each in other.configuration.warnings]
    # With nothing sealed yet, one machine may simply change its key.
    assert [first.key.fingerprint in each and second.key.fingerprint in each for each in told_of] == (
        [True] if shared else []
    )


async def test_a_stored_key_yields_to_the_environment_and_stays_out_of_the_log(start, capsys, monkeypatch):
    app = (await start(TAVILY_API_KEY="from-the-environment")).app
    for name, value, error, why in (
        ("TAVILY_API_KEY", "another", Conflict, "outranks the panel"),
        ("SLACK_BOT_TOKEN", "xoxb-1", Invalid, "only these keys"),
        ("BRAVE_API_KEY", "two words", Invalid, "BRAVE_API_KEY"),
        ("BRAVE_API_KEY", '""', Invalid, "Paste the key"),
    ):
        with pytest.raises(error, match=why):
            await app.database.write(changes.set_secret, app.current, name, value, ADMIN)
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    monkeypatch.setattr("structlog.configure", lambda **_: None)
    configure_logs(app.configuration.secrets, level="error", as_json=False)
    await app.database.write(changes.set_secret, app.current, "BRAVE_API_KEY", " “k3y-of-brave”\n", ADMIN)
    await app.current.keep_up()
    logging.getLogger("a library").error("the key k3y-of-brave is wrong")
    assert "the key [redacted] is wrong" in capsys.readouterr().err
