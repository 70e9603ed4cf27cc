"""Each zip here is a data folder that a release wrote. All of it must open, on either database."""

import json
import sqlite3
import zipfile
from contextlib import closing, nullcontext
from datetime import datetime
from pathlib import Path

import pytest
from sqlalchemy import select

from config.loading import load
from gateway.operating.moving import move
from notifications import receipts
from storage.schema import metadata
from tests.conftest import empty_postgres_database
from tests.fakes.models.sensible import job_of
from tests.fakes.site import article
from tests.gateway.talking import ANSWER, next_result, told
from tests.gateway.watching import Bot, text_of
from tests.releases.stage import HOOK_PATH, STORED_KEY, api_of, staged
from tests.support.extraction import InProcess
from tests.support.gateway import environment, in_process
from tests.support.waiting import eventually

RELEASES = sorted(Path(__file__).parent.glob("*.zip"))
ONLY_ON_POSTGRES = "only PostgreSQL has rows in it"
WHY_EMPTY = {
    "errands": "a row lasts only while a command such as `doctor` is being answered",
    "library_drafts": "a row lasts only while a library is being filled",
    "origin_pauses": "a row is of no use once its pause is over",
    "provider_refusals": "a row lasts only until the monitor's next check",
    "vault_notes": "a row holds a path of the machine",
    **dict.fromkeys(("gateway_lease", "last_commits", "processes"), ONLY_ON_POSTGRES),
    **dict.fromkeys(("provider_rests", "turn_paces", "turn_tickets"), ONLY_ON_POSTGRES),
}

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda file: file.stem)


@pytest.fixture
def facts(release, tmp_path):
    with zipfile.ZipFile(release) as archive:
        archive.extractall(tmp_path)
    return json.loads((tmp_path / "facts.json").read_text())


def test_a_table_is_empty_only_for_a_stated_reason(facts, tmp_path):
    with closing(sqlite3.connect(tmp_path / "data" / "footnotes.db")) as database:
        tables = [name for [name] in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        empty = {name for name in tables if not database.execute(f"SELECT 1 FROM {name}").fetchone()}

    assert empty - WHY_EMPTY.keys() == set(), "fill it in make.py, or say here why not"


@pytest.mark.thorough
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
async def test_it_opens_whole_and_its_work_goes_on(facts, database, tmp_path, clock, monkeypatch):
    monkeypatch.setattr("gateway.app.Extractor", InProcess)
    clock.advance(seconds=(datetime.fromisoformat(facts["made_at"]) - clock.now()).total_seconds() + 60)
    with empty_postgres_database() if database == "postgres" else nullcontext("") as url:
        if url:
            await move(load(environment(tmp_path, FOOTNOTES_DATABASE_URL=url), tmp_path))
        async with (
            staged(facts["ports"]) as stage,
            in_process(tmp_path, clock, *stage.chats, **stage.options, FOOTNOTES_DATABASE_URL=url) as gateway,
            api_of(gateway, facts["token"]) as api,
        ):
            bot = Bot(gateway, clock)
            assert gateway.app.database.is_shared == bool(url)
            await bot.read(every_row_can_be_read)
            await runs_are_as_they_were(api, facts)
            await receipts_are_as_they_were(bot, stage, facts)
            await people_and_settings_are_known(gateway, stage)
            await libraries_can_be_searched(stage)
            await unfinished_runs_go_on(stage, facts)
            await watches_remember_what_they_saw(bot, stage)


def every_row_can_be_read(reader):
    """Each stored value is parsed into its type on the way."""
    for table in metadata.tables.values():
        reader.all(select(table))


async def runs_are_as_they_were(api, facts):
    kinds = {run["kind"] for run in facts["runs"].values()}
    assert kinds == {"research", "swarm", "crawl", "library", "watch"}
    for run_id, was in facts["runs"].items():
        run, formats = await (await api.get(f"runs/{run_id}")).json(), was.pop("formats")
        assert {name: run[name] for name in was} == was
        assert formats or was["status"] != "completed"
        for form in formats:
            exported = await api.get(f"runs/{run_id}/report", params={"format": form})
            assert (exported.status, bool(await exported.read())) == (200, True), (run_id, form)
            if form in ("md", "html") and ANSWER in (was["answer"] or ""):
                assert ANSWER in await exported.text()


async def receipts_are_as_they_were(bot, stage, facts):
    await bot.settled()
    stored, _ = await bot.read(lambda reader: receipts.page(reader, limit=200))
    assert {each.id: each.state for each in stored} == facts["receipts"]
    assert {"delivered", "uncertain", "silenced"} <= {*facts["receipts"].values()}
    assert stage.slack.posted == stage.telegram.posted == [], "nothing is sent again"


async def people_and_settings_are_known(gateway, stage):
    slack, telegram, current = stage.slack, stage.telegram, gateway.app.current
    telegram.updates.next_id += 1000  # or the inbox would know the next update already
    linked = {"user": telegram.stranger, "chat": telegram.stranger.direct}
    assert "a member" in (await told(slack, "/footnotes whoami", user=slack.person(2))).text
    assert "a member" in (await told(telegram, "/footnotes whoami", **linked)).text
    assert "Asia/Riyadh" in (await told(slack, "/footnotes set", user=slack.admin)).text
    assert "hook" in (await told(slack, "/footnotes route list", user=slack.admin)).text
    assert (current.settings.budgets.run_usd, current.secrets.brave_api_key) == (3, STORED_KEY)


async def libraries_can_be_searched(stage):
    slack = stage.slack
    await slack.command("/footnotes library search harbour berths", chat=slack.private)
    await slack.message_with("twelve berths")
    await slack.command("/footnotes library search tarn paraffin")
    await slack.message_with("burned paraffin until 1952")


async def unfinished_runs_go_on(stage, facts):
    slack = stage.slack
    resumed = await next_result(
        slack, slack.command(f"/footnotes resume {facts['interrupted']}", user=slack.admin)
    )
    assert (ANSWER in resumed.text, job_of(stage.model.requests[0])) == (True, "draft")
    for run_id in facts["gates"]:
        assert facts["runs"][run_id]["status"] == "waiting"
        assert ANSWER in (await next_result(slack, slack.command(f"/footnotes approve {run_id}"))).text
    await eventually(lambda: HOOK_PATH in stage.site.paths)


async def watches_remember_what_they_saw(bot, stage):
    news = "The lighthouse has been painted red and white since the spring."
    stage.site.serve("/tarn", article("The Tarn lighthouse", news))

    posted = text_of(await bot.posts_after(stage.slack, days=7, hours=1))

    assert (news in posted, "burned paraffin" in posted) == (True, True), "what was added, and what went"
    assert [watch.last_error for watch in await bot.watches()] == [None, None]
