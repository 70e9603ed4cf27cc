import asyncio
import json
import sys
from contextlib import asynccontextmanager

import psutil
import pytest
import uvicorn
from mcp.server import MCPServer
from pydantic import ValidationError

from acquisition.mcp import keeper
from acquisition.mcp.replies import Reply
from acquisition.search.providers.mcp import hits_in
from config.settings import Settings
from tests.fakes.mcp_server import McpServer
from tests.fakes.paid import KEY
from tests.support.waiting import eventually

pytestmark = pytest.mark.thorough


@pytest.fixture
def server(tmp_path):
    return McpServer(tmp_path)


@pytest.fixture
def searching(start, server):
    async def searching(search=None, **table):
        table = server.table("search", secrets="BRAVE_API_KEY") | table
        return await start("mcp:sea, duckduckgo", mcp={"sea": table}, search=search or {})

    return searching


def told(outcome):
    return [f"{attempt.provider} {attempt.result}" for attempt in outcome.attempts]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_server_starts_on_demand_gets_only_its_own_secret_and_ends_with_us(
    searching, server, stored, monkeypatch
):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-1")
    web = await searching(argument="q", arguments={"count": 5})
    await web.searcher.diagnose(live=False)
    assert server.logged("pid") == []

    outcomes = await asyncio.gather(web.search("neap tide"), web.search("neap tide"))
    await web.searcher.aclose()

    assert [told(outcome) for outcome in outcomes] == [["mcp:sea ok"]] * 2
    calls = [(call["name"], call["arguments"]) for call in server.logged("call")]
    assert calls == [("search", {"q": "neap tide", "count": 5})] * 2
    [environment], [pid] = server.logged("environment"), server.logged("pid")
    assert [name for name, value in environment.items() if value in (KEY, "xoxb-1")] == ["BRAVE_API_KEY"]
    assert has_ended(pid)
    assert [call.provider for call in await stored.ledger()] == ["mcp:sea"] * 2


@pytest.mark.parametrize(("fault", "words"), [("crash", "Out of memory with"), ("freeze", "no sign of life")])
async def test_a_server_that_dies_or_hangs_in_a_call_is_told_of_and_later_replaced(
    searching, server, stored, clock, fault, words
):
    web = await searching(silence_seconds=2)
    await eventually(lambda: works(web), tick=lambda: clock.advance(seconds=60))

    outcome = await web.search(f"neap tide {fault}")

    assert told(outcome) == ["mcp:sea failed", "duckduckgo ok"]
    assert words in str(outcome.attempts[0].detail)
    assert KEY not in str(outcome.attempts[0].detail)
    assert await stored.troubles() == {"mcp:sea": "unavailable"}
    assert (await stored.ledger())[-1].state == "uncertain"
    await eventually(lambda: works(web), tick=lambda: clock.advance(seconds=60))
    await eventually(lambda: has_ended(server.logged("pid")[0]))


async def works(web):
    return told(await web.search("neap tide")) == ["mcp:sea ok"]


async def test_a_server_that_was_killed_between_calls_is_started_again(searching, server):
    web = await searching()
    await web.search("neap tide")
    psutil.Process(server.logged("pid")[0]).kill()

    assert await works(web)


async def test_a_server_that_is_slow_but_alive_is_waited_for(searching, clock):
    web = await searching(silence_seconds=2.5)
    await eventually(lambda: works(web), tick=lambda: clock.advance(seconds=60))

    assert told(await web.search("neap tide dawdle")) == ["mcp:sea ok"]


async def test_a_call_that_a_living_server_never_answers_has_the_providers_deadline(searching):
    web = await searching({"provider_seconds": 0.2})

    assert "`search.provider_seconds`" in str((await web.search("neap tide forget")).attempts[0].detail)


async def test_a_server_that_never_greets_is_passed_over_and_ends_with_us(searching, server):
    web = await searching(silence_seconds=0.2, environment={"MUTE": "1", "STUBBORN": "1"})

    assert told(await web.search("neap tide")) == ["mcp:sea failed", "duckduckgo ok"]
    [pid] = await eventually(lambda: server.logged("pid"))
    await web.searcher.aclose()

    await eventually(lambda: has_ended(pid))


async def test_a_tools_error_is_shown_in_its_words_unless_it_only_found_nothing(searching, stored):
    web = await searching(paid=False)

    refused = (await web.search("neap tide refuse")).attempts[0]

    assert "The key [redacted] has expired" in str(refused.detail)
    assert told(await web.search("neap tide nothing"))[0] == "mcp:sea empty"
    assert await stored.ledger() == []


@pytest.mark.parametrize(
    ("table", "mend"),
    [
        ({"tool": "serch"}, "Did you mean `search`?"),
        ({"command": "no-such-program --stdio"}, "`mcp.sea.command`"),
        ({"command": [sys.executable, "-c", "raise SystemExit('No licence')"]}, "No licence"),
        ({"secrets": "EXA_API_KEY"}, "Set `EXA_API_KEY`"),
    ],
)
async def test_a_server_that_is_set_up_wrongly_names_the_mend(searching, server, table, mend):
    outcome = await (await searching(**table)).search("neap tide")

    assert mend in str(outcome.attempts[0].detail)
    assert server.logged("call") == []


async def test_a_missing_table_or_extra_names_the_mend(start, searching, monkeypatch):
    assert "`[mcp.sea]`" in str(await (await start("mcp:sea")).searcher.preflight())
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "`./run extra mcp`" in str(await (await searching()).searcher.preflight("mcp:sea"))


async def test_no_server_outlives_an_owner_that_is_killed(server):
    owner = """
import os, subprocess, sys
keeper, *command = sys.argv[1:]
subprocess.run([sys.executable, keeper, str(os.getpid()), *command], start_new_session=True)
"""
    launcher = ["sh", "-c", 'STUBBORN=1 "$@" </dev/null; true', "sh", *server.table("search")["command"]]
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", owner, keeper.__file__, *launcher)
    [pid] = await eventually(lambda: server.logged("pid"))
    assert not has_ended(pid)

    process.kill()
    await process.wait()

    await eventually(lambda: has_ended(pid))


async def test_a_server_reads_pages_too(start, server):
    [reader] = (await start(readers="mcp:sea", mcp={"sea": server.table("read")})).readers

    assert (await reader.read("https://sea.example/", None)).content.startswith("# Tides")
    assert "has expired" in str((await reader.read("https://sea.example/refuse", None)).detail)
    assert server.logged("call")[0]["arguments"] == {"url": "https://sea.example/"}


@asynccontextmanager
async def served(app):
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=0, log_config=None, ws="none"))
    serving = asyncio.create_task(server.serve())
    await eventually(lambda: server.started)
    try:
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}/mcp"
    finally:
        server.should_exit = True
        await serving


async def test_the_sdks_own_server_is_searched_over_http_until_it_goes(start):
    sdk = MCPServer("sea")

    @sdk.tool()
    def search(query: str) -> list[dict[str, str]]:
        return [{"url": "https://sea.example/", "title": query}]

    async with served(sdk.streamable_http_app()) as url:
        web = await start("mcp:sea, duckduckgo", mcp={"sea": {"url": url, "tool": "search"}})
        assert [hit.title for hit in (await web.search("neap tide")).hits] == ["neap tide"]

    assert told(await web.search("neap tide")) == ["mcp:sea failed", "duckduckgo ok"]


@pytest.mark.parametrize(("status", "trouble"), [(401, "auth_failed"), (402, "payment_required")])
async def test_a_servers_refusal_over_http_is_told_apart(start, fakes, stored, status, trouble):
    fakes.brave.serve("/mcp", "No", status=status)
    table = {"url": fakes.brave.url("mcp"), "tool": "search", "bearer": "BRAVE_API_KEY"}

    await (await start("mcp:sea", mcp={"sea": table})).search("neap tide")

    assert fakes.brave.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert await stored.troubles() == {"mcp:sea": trouble}


A, B = "https://a.example/", "https://b.example/x_(y)"
RECORDS = [{"url": A, "title": "A"}, {"link": B, "name": "B"}]


@pytest.mark.parametrize(
    ("reply", "urls"),
    [
        (Reply(tuple(map(json.dumps, RECORDS))), [A, B]),
        (Reply((json.dumps({"data": {"web": RECORDS}}),)), [A, B]),
        (Reply((json.dumps(RECORDS),), json.dumps({"result": RECORDS})), [A, B]),
        (Reply((f"Title: A\nURL: {A}\n\nTitle: B\nURL: {B}",)), [A, B]),
        (Reply((f"1. [A]({A}): one\n2. [B]({B})",)), [A, B]),
        (Reply(('{"results": []}',)), []),
        (Reply(("The tide is in.",)), None),
        (Reply(("[" * 100_000,)), None),
    ],
)
def test_results_are_read_in_the_forms_that_servers_use(reply, urls):
    hits = hits_in(reply)

    assert (None if hits is None else [hit.url for hit in hits]) == urls


@pytest.mark.parametrize(
    "table",
    [
        {},
        {"command": "serve", "url": "https://sea.example/mcp"},
        {"command": "serve 'open"},
        {"command": "serve", "bearer": "TOKEN"},
        {"command": "serve", "secrets": "sk-the-secret-itself"},
    ],
)
def test_a_table_that_cannot_work_is_refused_at_the_start(table):
    with pytest.raises(ValidationError):
        Settings(mcp={"sea": table | {"tool": "search"}})
