"""What scripts are written against: commands, flags, exit statuses, the shapes of JSON, and a whole file."""

import json

import pytest

from tests.fakes.searxng import Searxng, result
from tests.fakes.site import Site, article
from tests.gateway.talking import ANSWER, QUESTION
from tests.support.gateway import environment, footnotes, spawn

RUN = {"id", "kind", "status", "reason", "question", "answered", "report", "claims", "flagged", "sources"}
USAGE = {"model_calls": 0, "input_tokens": 0, "output_tokens": 0, "cost_usd": None}
OUTCOME = {"ok", "code", "url", "final_url", "status", "backend", "title", "text", "truncated", "attempts"}

A_WHOLE_FILE = """
[server]
listen = "127.0.0.1:8470"
public_url = "https://footnotes.example.org"

[slack]
api_url = "https://slack.com/api/"
[telegram]
api_url = "https://api.telegram.org"
[discord]
api_url = "https://discord.com/api/v10"

[access]
admins = ["slack:U012AB3CD", "telegram:1001"]
allow = ["slack:*", "telegram:-1001234567890"]

[[routes]]
name = "ops"
to = "telegram:-1001234567890"
events = ["run.*", "provider.*"]

[monitor]
interval_seconds = 15
stall_seconds = 180
low_credit = 100

[search]
providers = ["searxng", "duckduckgo", "bing", "wikipedia"]
searxng_url = "http://127.0.0.1:8088"

[acquisition]
private_hosts = ["wiki.corp.example", "127.0.0.0/8"]
allowed_domains = []
browser = true

[endpoints.local]
kind = "openai"
base_url = "http://127.0.0.1:11434/v1"

[models]
default = "local/qwen3"
"""


@pytest.fixture
async def searxng(stack, site):
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = lambda query: [result(site.url("/tarn"), "The Tarn lighthouse", query)]
    return searxng


@pytest.fixture
def text(tmp_path, searxng):
    async def run(*arguments, status=0, typed=""):
        ran = await footnotes(tmp_path, environment(tmp_path, searxng=searxng), *arguments, typed=typed)
        assert ran.status == status, ran.err
        return ran.out

    return run


@pytest.fixture
def data(text):
    async def run(*arguments, status=0):
        return json.loads(await text(*arguments, "--json", status=status))

    return run


async def test_a_file_with_every_section_is_valid_and_its_route_is_read(tmp_path):
    (tmp_path / "ours.toml").write_text(A_WHOLE_FILE)
    variables = {"FOOTNOTES_HOME": str(tmp_path / "data"), "FOOTNOTES_CONFIG": "ours.toml"}

    checked = await footnotes(tmp_path, variables, "config", "check", "--json")

    assert (checked.status, json.loads(checked.out)["ok"]) == (0, True)
    assert "ours.toml" in checked.out


async def test_a_run_has_its_shape_and_is_listed_exported_archived_and_deleted(tmp_path, data, text, site):
    async def listed(*flags):
        return [each["id"] for each in (await data("runs", "list", *flags))["items"]]

    seeded = ("--topic-seed", "paraffin lamp", "--outline", "The keepers")
    run = await data("research", QUESTION, "--max-sources", 1, "--max-rounds", 1, "--yes", *seeded)

    assert run.keys() >= RUN
    assert (run["kind"], run["status"], run["reason"], run["usage"]) == ("research", "completed", None, USAGE)
    assert [(each["n"], each["url"], each["title"]) for each in run["sources"]] == [
        (1, site.url("/tarn"), "The Tarn lighthouse")
    ]
    [evidence] = run["claims"][0]["evidence"]
    assert (evidence["source"], ANSWER in evidence["quote"]) == (1, True)
    assert ("paraffin" in run["report"], "## The keepers" in run["report"]) == (True, True)
    assert await data("runs", "show", run["id"]) == await data("runs", "export", run["id"]) == run
    assert (await data("status", "--job", run["id"]))["job"]["id"] == run["id"]

    assert (await data("runs", "archive", run["id"]))["archived"]
    assert (await listed(), await listed("--archived")) == ([], [run["id"]])
    await text("runs", "archive", run["id"], "--undo")
    assert await listed("--status", "completed", "--limit", 1) == [run["id"]]
    assert (await data("runs", "delete", run["id"]))["deleted"]
    assert (await data("runs", "show", run["id"], status=1))["ok"] is False


@pytest.mark.thorough
async def test_a_gate_is_revised_rejected_or_cancelled_and_a_piped_chat_exits_3_at_one(data, text):
    first = await data("research", QUESTION, "--plan", status=3)
    revised = await data("runs", "approve", first["id"], "--revise", "Who kept the lamp?", status=3)
    assert "Who kept the lamp?" in json.dumps(revised["gate"]["tasks"])
    assert (await data("runs", "approve", first["id"], "--reject"))["reason"] == "rejected"

    await text("chat", typed=f"/research {QUESTION} plan:on\n", status=3)
    [second] = (await data("runs", "list", "--status", "waiting"))["items"]
    cancelled = await data("runs", "cancel", second["id"])
    assert (cancelled["status"], all(map(cancelled.get, ("cancelled_by", "cancelled_at")))) == (
        "cancelled",
        True,
    )
    await text("chat", typed="/reserch the tides\n", status=2)


async def test_search_lists_results_and_raw_keeps_the_unrelated(data, text, searxng, site):
    searxng.results = [
        result(site.url("/tarn"), "The Tarn lighthouse"),
        result(site.url("/tarn?utm_source=feed"), "The Tarn lighthouse"),
    ]
    assert (await text("search", "Tarn", "lighthouse")).startswith(
        f"1. The Tarn lighthouse\n   {site.url('/tarn')}"
    )
    assert (await data("search", "custard", status=1))["results"] == []
    assert (await data("search", "custard", "--provider", "searxng", "--raw"))["results"]
    assert "`searxng`?" in (await data("search", "custard", "--provider", "serxng", status=2))["detail"]


async def test_an_offline_run_reads_its_folder_and_refuses_the_web(tmp_path, data, searxng):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "tarn.txt").write_text("The Tarn lighthouse is 41 metres tall.")

    run = await data("research", QUESTION, "--offline", "--corpus", "notes")

    assert ANSWER in run["claims"][0]["text"]
    assert "offline" in (await data("research", QUESTION, "--offline", status=2))["detail"]
    assert searxng.requests == []


async def test_a_fetch_prints_its_outcome_also_when_it_fails(data, site):
    read, refused = await data("fetch", site.url("/tarn")), await data("fetch", site.url("/gone"), status=1)
    assert read.keys() == refused.keys() >= OUTCOME
    assert (read["ok"], read["status"], ANSWER in read["text"]) == (True, 200, True)
    assert (refused["ok"], refused["code"], refused["text"]) == (False, "http_error", None)


@pytest.mark.thorough
async def test_a_crawl_fills_a_library_which_is_searched_refreshed_and_given_to_a_project(
    stack, data, text, site
):
    other = await stack.enter_async_context(Site())
    other.serve("/holm", article("Holm", "The Holm lighthouse is 29 metres tall."))
    site.serve("/", article("Coast", "The lights of the coast.", f'<a href="{other.url("/holm")}">Holm</a>'))

    crawl = await data("crawl", site.url("/"), "--any-site", "--into", "coast", "--delay-ms", 0)

    assert [page["url"] for page in crawl["pages"]] == [site.url("/"), other.url("/holm")]
    assert all(page.keys() >= OUTCOME - {"text"} and not page.get("text") for page in crawl["pages"])
    assert "29 metres" in await text("library", "search", "coast", "Holm", "lighthouse", "--limit", 1)
    assert (await data("library", "refresh", "coast"))["status"] == "completed"
    await data("projects", "set", "lights", "library:coast")
    await data("library", "set", "coast", "--project", "lights")
    assert "lights" in [each["name"] for each in (await data("projects"))["items"]]
    await data("projects", "remove", "lights")
    assert "lights" not in await text("projects", "list")


@pytest.mark.thorough
async def test_every_flag_of_a_route_and_a_silence_is_stored_and_their_ends_print_json(data):
    matchers = {"kinds": ["crawl"], "projects": ["sea"], "origins": ["cli"], "askers": ["slack:U012AB3CD"]}
    options = {"group_seconds": 60, "quiet_hours": "22:00-07:00", "timezone": "Asia/Riyadh", "fallback": "b"}

    def flags(values):
        return [f"--{k.replace('_', '-')}={v[0] if isinstance(v, list) else v}" for k, v in values.items()]

    await data("routes", "add", "b", "--to", "terminal", "--events", "run.*")
    route = await data(
        "routes", "add", "a", "--to", "terminal", "--include-private", *flags(matchers | options)
    )
    silence = await data("silence", "1h", "--routes", "a", "--reason", "moving", *flags(matchers))

    assert route | matchers | options | {"include_private": True} == route
    assert silence | matchers | {"reason": "moving"} == silence
    assert await data("silence", "--end", silence["id"]) == {"id": silence["id"], "ended": True}
    assert await data("routes", "remove", "a") == {"name": "a", "removed": True}


@pytest.mark.thorough
async def test_a_watched_status_prints_a_line_of_json_at_a_time_until_it_is_stopped(tmp_path):
    process = await spawn(tmp_path, environment(tmp_path), "status", "--watch", "--json")
    line = await process.stdout.readline()
    process.terminate()
    await process.communicate()
    assert json.loads(line)["gateway"]["holder"] is None
