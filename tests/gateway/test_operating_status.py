import json
from datetime import timedelta

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from acquisition.fetching.tables import origin_pauses
from adapters.message import Message
from config.addresses import Address
from config.phrases import Phrase, verbatim
from config.settings import Settings
from gateway.operating.overview import overview
from gateway.operating.status import StatusView
from notifications.model import Letter, State
from notifications.outbox import posting
from storage import providers
from storage.database import Database
from storage.runs import life
from storage.runs.model import Failed, Shortfall
from storage.spending import ledger
from storage.spending.model import Charge, Used
from tests.fakes.paid import KEY, Tavily
from tests.support.gateway import ADMIN_TOKEN, environment, footnotes
from tests.support.runs import new_run

WRITER = Charge("model", "openai", "writer on openai/large", usd=0.25)


def a_bad_day(tx):
    """Returns the run that failed."""
    quiet = {"quiet": True}
    failed = life.create(tx, new_run(snapshot=quiet))
    life.end(tx, failed, Failed(Shortfall("no_results", verbatim("Nothing was found."))))
    ledger.settle(tx, ledger.reserve(tx, WRITER, failed, None), Used(is_uncertain=True), failed)
    running = life.claim(
        tx, life.create(tx, new_run(question="Is [bold]this[/] markup?", snapshot=quiet)), "a-worker"
    )
    ledger.reserve(tx, WRITER, running, None)
    ledger.settle(tx, ledger.reserve(tx, Charge("request", "brave", "a search"), None, None), Used(), None)
    ledger.settle(
        tx, ledger.reserve(tx, Charge("request", "jina", "a page"), None, None), Used(credits=0), None
    )
    providers.observe(tx, "brave", "rate_limited", verbatim("Slow down."))
    providers.record_balance(tx, "firecrawl", 420, "credits")
    tx.insert(origin_pauses, origin="https://slow.example", until=tx.now + timedelta(hours=2))
    letter = Letter(Address("telegram", "-100"), Message(()), "run.failed", run_id=failed.id)
    posting.store(tx, letter, State.UNCERTAIN, detail=verbatim("No answer came."))
    return failed


def lines_of(view, language="en"):
    def words(cell):
        return cell.render(language) if isinstance(cell, Phrase) else cell

    return {words(each.title): [" | ".join(map(words, row)) for row in each.rows] for each in view.sections()}


async def test_every_stored_trouble_is_shown_and_unknown_is_not_zero(either_db, clock):
    await either_db.write(a_bad_day)
    clock.advance(minutes=6)
    view = StatusView(await either_db.read(overview, Settings()), None)

    shown, data = lines_of(view), view.json()

    assert shown["Recent failures (1)"][0].endswith("Nothing was found.")
    for title in ("Paid calls that got no answer (1)", "Reserved for calls under way (1)"):
        assert shown[title][0].endswith("$0.2500 | writer on openai/large")
    assert (
        "uncertain | run.failed | telegram:-100 | No answer came."
        in shown["Deliveries that need a person (1)"][0]
    )
    assert "https://slow.example | for another 1 h 5" in shown["Paused sites"][0]
    brave, firecrawl = shown["Providers"]
    assert brave.startswith("brave | balance unknown · limits the rate · 6 min")
    assert firecrawl.startswith("firecrawl | balance 420 credits, as of 6 min")
    assert firecrawl.endswith("stale")
    assert [(each["name"], each["balance"]) for each in data["providers"]] == [
        ("brave", None),
        ("firecrawl", 420),
    ]
    assert "operating." not in str(lines_of(view, "ar"))


@pytest.mark.parametrize(
    ("used", "told"), [(Used(output_tokens=42), "42 tokens"), (Used(credits=1), "1 credit")]
)
async def test_a_readers_usage_is_shown_in_the_unit_that_it_reported(db, used, told):
    def read_a_page(tx):
        ledger.settle(tx, ledger.reserve(tx, Charge("request", "jina", "a page"), None, None), used, None)
        return overview(tx, Settings())

    [row] = lines_of(StatusView(await db.write(read_a_page), None))["Usage today (UTC)"]
    assert row.startswith(f"jina | 1 call · cost unknown · {told} · latest")


async def test_usage_that_was_not_reported_is_unknown_and_a_reported_zero_is_zero(either_db):
    view = StatusView(await either_db.write(lambda tx: a_bad_day(tx) and overview(tx, Settings())), None)
    brave, jina, _ = lines_of(view)["Usage today (UTC)"]
    assert brave.startswith("brave | 1 call · cost unknown · usage unknown for 1")
    assert jina.startswith("jina | 1 call · cost unknown · 0 credits · latest")
    assert [(each["credits"], each["usd"]) for each in view.json()["usage"]] == [
        (None, None),
        (0, None),
        (None, 0.25),
    ]


async def test_a_job_is_shown_without_the_others(db):
    failed = await db.write(a_bad_day)
    data = StatusView(await db.read(overview, Settings(), failed.id), None).json()
    assert (data["job"]["status"], data["unfinished"], data["reservations"]) == ("failed", [], [])
    assert [len(data[name]) for name in ("uncertain_calls", "unsettled_deliveries", "usage")] == [1, 1, 1]


async def test_the_command_calls_nobody_until_it_is_told_to(tmp_path, stack, clock):
    tavily = await stack.enter_async_context(Tavily())
    variables = environment(
        tmp_path,
        TAVILY_API_KEY=KEY,
        FOOTNOTES_SEARCH__PROVIDERS="tavily",
        FOOTNOTES_SEARCH__TAVILY_URL=tavily.url(),
    )
    (tmp_path / "data").mkdir()
    async with Database.open(tmp_path / "data" / "footnotes.db", clock) as database:
        await database.write(a_bad_day)

    arabic = await footnotes(tmp_path, variables, "status", "--lang", "AR")
    assert (arabic.status, tavily.requests) == (0, [])
    assert "الرصيد غير معروف" in arabic.out
    assert "Is [bold]this[/] markup?" in arabic.out

    refreshed = json.loads((await footnotes(tmp_path, variables, "status", "--refresh", "--json")).out)
    assert (refreshed["providers"][-1]["name"], refreshed["providers"][-1]["balance"]) == ("tavily", 500)


async def test_metrics_need_the_token_and_leave_out_what_is_unknown(start, slack):
    gateway = await start(slack)
    await gateway.app.database.write(a_bad_day)
    async with aiohttp.request("GET", f"{gateway.url}/metrics") as refused:
        assert refused.status == 401
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    async with aiohttp.request("GET", f"{gateway.url}/metrics", headers=headers) as scraped:
        families = text_string_to_metric_families(await scraped.text())

    measured = {
        (sample.name.removeprefix("footnotes_"), *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }
    assert (measured["runs", "failed"], measured["runs", "queued"], measured[("calls_uncertain",)]) == (
        1,
        0,
        1,
    )
    assert (
        measured["platform_up", "outbound", "slack"]
        == measured["provider_trouble", "brave", "rate_limited"]
        == 1
    )
    assert [(key, value) for key, value in measured.items() if key[0] == "provider_balance"] == [
        (("provider_balance", "firecrawl", "credits"), 420)
    ]
    assert measured["spent_today_usd", "openai"] == pytest.approx(0.25)
    assert ("spent_today_usd", "brave") not in measured


async def test_a_message_that_is_held_on_purpose_waits_only_from_its_release(either_db, clock):
    release = clock.now() + timedelta(hours=8)
    letter = Letter(Address("telegram", "-100"), Message(()), "run.completed", held_until=release)
    await either_db.write(posting.post, letter)

    held = (await either_db.read(overview, Settings())).activity
    clock.advance(hours=9)
    released = (await either_db.read(overview, Settings())).activity

    assert (held.waiting_deliveries, held.oldest_waiting_at, released.oldest_waiting_at) == (1, None, release)
