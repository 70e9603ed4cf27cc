"""Libraries, projects, watches, routes, and the document that describes them."""

from gateway.http.api.resources import OPERATIONS
from tests.fakes.searxng import Searxng, result
from tests.fakes.site import article
from tests.gateway.api.client import form
from tests.gateway.talking import ANSWER, QUESTION
from tests.gateway.watching import Bot, text_of

KEY = {"Idempotency-Key": "once"}


async def test_a_library_is_filled_searched_refreshed_and_removed(api, site):
    # The second is larger than any other route's body may be.
    files = (
        ("مدّ.md", b"# Tides\n\nThe spring tide rises six metres."),
        ("a.txt", b"Ebb." + b" " * 2**20),
    )
    upload = await api.completed("libraries/Coast/files", data=form(*files), headers=KEY)
    assert (await api.post("libraries/Coast/files", data=form(*files), headers=KEY))["id"] == upload["id"]
    assert await api.status("POST", "libraries/Coast/files", data=form(files[0]), headers=KEY) == 409
    await api.completed("libraries", {"name": "coast", "urls": [site.url("/tarn")]})

    assert (await api.listed("libraries/coast/search", "name", q="spring tide"))[0] == "مدّ.md"
    site.serve("/tarn", article("The Tarn lighthouse", "The lighthouse was painted red and white last year."))
    assert (await api.completed("libraries/coast/refresh"))["changed"] == 1
    assert "painted red" in (await api.listed("libraries/coast/search", "excerpt", q="painted"))[0]

    await api.ok("DELETE", "libraries/coast?source=a.txt")
    terms = {"channels": ["slack:C0COAST"], "local_only": True, "project": "sea"}
    assert terms.items() <= (library := await api.ok("PATCH", "libraries/coast", terms)).items()
    assert {each["label"] for each in library["sources"]} == {"مدّ.md", site.url("/tarn")}
    await api.ok("DELETE", "libraries/coast")
    assert await api.listed("libraries", "name") == []


async def test_a_projects_settings_apply_to_its_runs(api):
    await api.ok("PATCH", "projects/sea", {"settings": {"depth": "brief", "sources": 3, "thin": True}})
    changed = await api.ok("PATCH", "projects/sea", {"settings": {"sources": None}})
    assert changed == await api.get("projects/Sea")
    assert changed["settings"] == {"depth": "brief", "thin": "on"}
    assert (await api.post("runs", {"question": QUESTION, "project": "sea"}))["depth"] == "brief"

    first = await api.get("projects", limit=1)
    assert await api.listed("projects", "name", cursor=first["next"]) == ["sea"]
    await api.ok("DELETE", "projects/sea")
    assert await api.listed("projects", "name") == ["default"]


async def test_a_site_is_watched_for_the_chat_that_an_admin_names(slack, open_api, as_holder, site, clock):
    api = await open_api(slack)
    bot, asked = Bot(api.gateway, clock), {"url": site.url("/tarn"), "every": "6h", "to": str(slack.public)}
    watch = await api.post("watches", asked, headers=KEY)
    assert await api.post("watches", asked, headers=KEY) == watch
    assert await api.status("POST", "watches", asked) == 409
    assert (await api.until({"id": watch["run"]}, "completed"))["is_baseline"]

    site.serve("/tarn", article("The Tarn lighthouse", "The lighthouse was painted red and white last year."))
    assert "painted red" in text_of(await bot.posts_after(slack, hours=6))

    member = await as_holder(api, slack.member)
    assert await member.status("POST", "watches", asked) == 403
    assert (await member.listed("watches"), await member.status("DELETE", f"watches/{watch['id']}")) == (
        [],
        404,
    )
    assert not (await api.post(f"watches/{watch['id']}/resume"))["paused"]
    await api.ok("DELETE", f"watches/{watch['id']}")
    assert await api.listed("watches") == []


async def test_a_members_topic_passes_the_gate_and_reports_to_them(
    slack, open_api, as_holder, site, stack, clock
):
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = [result(site.url("/tarn"), "The Tarn lighthouse", "How tall it is")]
    api = await open_api(slack, searxng=searxng, FOOTNOTES_RUNS__PLAN_GATE="always")
    member, bot = await as_holder(api, slack.member), Bot(api.gateway, clock)
    watch = await member.post(
        "watches", {"question": QUESTION, "depth": "brief", "time": "5m", "every": "2h"}
    )

    await member.until({"id": watch["run"]}, "waiting")
    assert searxng.queries == []
    await member.completed(f"runs/{watch['run']}/approve")
    await slack.message_with(ANSWER)
    asked = len(searxng.queries)
    assert await bot.posts_after(slack, slack.direct, hours=2) == []
    checked = await member.get(f"watches/{watch['id']}")
    assert (checked["to"], checked["last_error"], len(searxng.queries) > asked) == (
        str(slack.direct),
        None,
        True,
    )


async def test_a_key_makes_one_route_one_silence_and_one_test_for_a_day(api, clock):
    for path, body in (
        ("routes", {"name": "ops", "to": "terminal", "quiet_hours": "22:00-07:00"}),
        ("silences", {"duration": "2d", "routes": ["ops"]}),
        ("routes/ops/test", None),
    ):
        key = {"Idempotency-Key": path}
        first, again = [await api.post(path, body, headers=key) for _ in range(2)]
        assert first.get("id", first) == again.get("id", again)
    assert (
        await api.status("POST", "silences", {"duration": "1h"}, headers={"Idempotency-Key": "routes"}) == 409
    )
    assert await api.listed("routes", "silences") == [await api.listed("silences")]
    assert await api.listed("receipts", "route") == ["ops"]
    assert await api.listed("routes/explain", "sent", event="run.failed") == [False]

    clock.advance(hours=24)
    await api.post("silences", {"duration": "1h"}, headers={"Idempotency-Key": "routes"})
    await api.until(await api.post("runs", {"question": QUESTION}), "failed")
    assert "run.failed" in await api.listed("alerts", "event")


async def test_the_document_describes_every_operation(api):
    document = await api.get("openapi.json")
    described = [each for path in document["paths"].values() for each in path.values()]
    assert len({each["operationId"] for each in described}) == len(OPERATIONS)
    assert all(each["summary"] for each in described)
    schemas = document["components"]["schemas"]
    assert schemas["NewResearch"]["required"] == ["question"]
    assert schemas["RunSummaryPage"]["required"] == ["items", "next"]
