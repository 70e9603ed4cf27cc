import asyncio
import json
import shutil
import socket
from types import SimpleNamespace

import pytest

from acquisition.documents import Unreadable
from acquisition.extraction import Extractor
from config.errors import FootnotesError
from config.findings import Finding
from config.loading import load
from config.phrases import verbatim
from gateway import doctor
from gateway.doctor.examination import run_checks
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import Site
from tests.support.gateway import environment, footnotes


@pytest.fixture
def examine(tmp_path, clock, monkeypatch):
    """Runs the named checks, and gives their findings as lines."""
    checks = dict(doctor.CHECKS)

    async def run(names, *fakes, live=False, file="", **variables):
        (tmp_path / "footnotes.toml").write_text(file)
        monkeypatch.setattr(doctor, "CHECKS", [(name, checks[name]) for name in names.split()])
        configuration = load(environment(tmp_path, *fakes, **variables), tmp_path)
        findings = await doctor.examine(configuration, clock, live=live)
        return [f"{each.verdict} {each.subject}: {each.detail}" for each in findings]

    return run


def troubles(lines):
    return [line for line in lines if not line.startswith("ok")]


def route(to):
    return f'[[routes]]\nname = "to {to}"\nto = "{to}"\n'


@pytest.fixture
async def searxng(stack, site):
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = [result(site.url("/sun"), "The solar system", "The solar system has eight planets.")]
    return searxng


async def test_with_no_platform_the_command_passes_and_prints_json(tmp_path, searxng):
    ran = await footnotes(tmp_path, environment(tmp_path, searxng=searxng), "doctor", "--json")
    report = json.loads(ran.out)
    assert (ran.status, report["ok"], searxng.requests) == (0, True, [])
    assert {
        "subject": "extraction",
        "verdict": "ok",
        "detail": "A worker process read a trial page.",
    } in report["findings"]


async def test_a_broken_database_fails_the_command_once_and_the_other_checks_go_on(tmp_path, telegram):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "footnotes.db").write_text("This is no database. " * 100)
    ran = await footnotes(tmp_path, environment(tmp_path, telegram), "doctor", "--live")
    [failure] = [line for line in ran.out.splitlines() if line.startswith("FAILED")]
    assert (ran.status, failure.split()[1]) == (1, "database")
    assert "Telegram accepts the token" in ran.out


async def test_without_live_nobody_is_contacted_not_even_to_find_a_searxng(examine, fake, searxng):
    slack, telegram, discord = fakes = [await fake(name) for name in ("slack", "telegram", "discord")]
    lines = await examine(
        "slack telegram discord search",
        *fakes,
        file="".join(route(each.public) for each in fakes),
        FOOTNOTES_SEARCH__PROVIDERS="searxng,bing",
        FOOTNOTES_SEARCH__SEARXNG_USUAL_URLS=searxng.url(),
        FOOTNOTES_SEARCH__BING_URL=searxng.url(),
    )
    assert (len(lines), troubles(lines)) == (5, [])
    assert not any([slack.calls, telegram.calls, discord.requests, searxng.requests])


async def test_live_finds_the_route_that_the_bot_cannot_post_to_and_posts_nothing(examine, chat):
    lines = await examine(chat.platform, chat, live=True, file=route(chat.public) + route(chat.not_joined))
    [trouble] = troubles(lines)
    assert trouble.startswith("failed")
    assert str(chat.not_joined) in trouble
    assert chat.posted == []


async def test_a_refused_token_is_named_and_never_shown(examine, chat):
    name = f"{chat.platform.upper()}_BOT_TOKEN"
    [trouble] = troubles(await examine(chat.platform, chat, live=True, **{name: chat.wrong_token}))
    assert name in trouble
    assert chat.wrong_token not in trouble


@pytest.mark.parametrize(
    ("check", "given", "found"),
    [
        ("configuration", {"SLACK_BOT_TOKN": "x"}, "SLACK_BOT_TOKEN"),
        ("api", {"FOOTNOTES_ADMIN_TOKEN": "secret"}, "warning api"),
        ("slack", {"SLACK_APP_TOKEN": "xapp-1"}, "off without `SLACK_BOT_TOKEN`"),
        (
            "routes",
            {"file": route("discord:1") + route("terminal")},
            "failed routes: The route `to discord:1`",
        ),
        ("disk database access", {"FOOTNOTES_HOME": "footnotes.toml/data"}, "failed disk: The data folder"),
        ("search", {}, "failed search"),
    ],
)
async def test_a_mistake_is_one_finding(examine, check, given, found):
    [trouble] = troubles(await examine(check, **given))
    assert found in trouble


@pytest.mark.parametrize(("megabytes", "verdict"), [(99, "failed"), (999, "warning"), (1000, "ok")])
async def test_free_space_is_judged(examine, monkeypatch, megabytes, verdict):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes * 1_000_000))
    assert (await examine("disk"))[0].startswith(verdict)


async def test_either_database_passes(examine, database_location):
    url = {"FOOTNOTES_DATABASE_URL": database_location} if isinstance(database_location, str) else {}
    [line] = await examine("database", live=True, **url)
    assert line.startswith(f"ok database: {'PostgreSQL' if url else 'SQLite'}")


async def test_live_finds_damage_inside_the_database(examine, tmp_path):
    await examine("database")
    with (tmp_path / "data" / "footnotes.db").open("r+b") as file:
        file.seek(-4096, 2)
        file.write(b"\xff" * 4096)
    assert (await examine("database", live=True))[0].startswith("failed")


async def test_a_taken_address_fails_unless_the_gateway_runs(examine, start):
    with socket.create_server(("127.0.0.1", 0)) as other:
        taken = {"FOOTNOTES_SERVER__LISTEN": f"127.0.0.1:{other.getsockname()[1]}"}
        assert (await examine("gateway", **taken))[0].startswith("failed gateway: Cannot listen")
        await start()
        assert (await examine("gateway", **taken))[0].startswith("ok gateway: A gateway is running")


async def test_a_missing_admin_and_a_platform_that_nobody_may_use_are_warnings(examine, slack, telegram):
    closed = {"FOOTNOTES_ACCESS__ADMINS": "", "FOOTNOTES_ACCESS__ALLOW": "slack:*"}
    no_admin, nobody = await examine("access", slack, telegram, **closed)
    assert no_admin.startswith("warning access: There is no admin")
    assert nobody.startswith("warning access: Nobody may use the bot on `telegram`")
    assert troubles(await examine("access", slack, telegram)) == []


async def test_a_provider_that_is_down_fails_only_when_no_other_works(examine, searxng, stack):
    broken = await stack.enter_async_context(Site())
    both = {"FOOTNOTES_SEARCH__PROVIDERS": "searxng,bing", "FOOTNOTES_SEARCH__BING_URL": broken.url()}

    async def verdicts():
        return [line.split()[0] for line in await examine("search", live=True, searxng=searxng, **both)]

    assert await verdicts() == ["ok", "warning"]
    searxng.fault = "error"
    assert await verdicts() == ["failed", "failed"]


async def test_a_worker_that_cannot_read_is_a_failure(examine, monkeypatch):
    async def unreadable(*_, **__):
        return Unreadable("malformed", verbatim("crashed"))

    monkeypatch.setattr("gateway.app.Extractor", Extractor)
    assert (await examine("extraction"))[0].startswith("ok extraction")

    monkeypatch.setattr(Extractor, "extract", unreadable)
    assert (await examine("extraction"))[0].startswith("failed extraction")


async def test_checks_run_side_by_side_and_one_that_hangs_or_crashes_is_a_finding():
    last_began = asyncio.Event()

    async def waits_for_the_last(_):
        await last_began.wait()
        return [Finding("first", "ok", verbatim("Well."))]

    async def hangs(_):
        await asyncio.Event().wait()

    async def crashes(_):
        raise KeyError("a secret")

    async def refuses(_):
        last_began.set()
        raise FootnotesError(verbatim("Mend it."))

    checks = [(each.__name__, each) for each in (waits_for_the_last, hangs, crashes, refuses)]
    well, hung, crashed, refused = await run_checks(checks, None, seconds=0.5)
    assert [each.verdict for each in (well, hung, crashed, refused)] == ["ok", "failed", "failed", "failed"]
    assert "did not end within 0.5 s" in str(hung.detail)
    assert "(KeyError)" in str(crashed.detail)
    assert str(refused.detail) == "Mend it."


async def test_in_chat_an_admin_is_told_of_each_connection_with_the_worst_first(start, slack, telegram):
    await start(slack, telegram, connect=False, TELEGRAM_BOT_TOKEN=telegram.wrong_token)
    await slack.until_connected()
    await slack.command("/footnotes doctor", user=slack.admin)
    told = (await slack.message_with("Failed: ", slack.admin.direct, within=90)).text
    assert told.index("telegram: Commands are not being received") < told.index("slack: Commands are being")
    assert "slack: Messages can be sent" in told
    assert "every scope" in told
