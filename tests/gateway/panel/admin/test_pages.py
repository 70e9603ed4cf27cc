"""The admin pages as a browser without scripts uses them."""

import re
from datetime import timedelta

import aiohttp
import pytest

from adapters.inbound import Sender
from config.phrases import verbatim
from gateway.access import requests
from gateway.panel import admin
from notifications.alerts import ledger
from notifications.model import Notice
from storage.runs import life
from storage.runs.model import Finished
from storage.spending.ledger import calls
from tests.gateway.panel.admin.filling import PAGES, fill
from tests.support.runs import new_run
from tests.support.waiting import eventually

HOSTILE = '<img src=x onerror="hit()">{{7*7}}'
FOR_MEMBERS = {"libraries", "watches", "projects", "tokens"}
NOTES = ("notes.md", b"# Notes\n\nThe lamp is lit at dusk.")


@pytest.fixture
async def gateway(database_location, start):
    """Once on each database."""
    url = database_location if isinstance(database_location, str) else ""
    return await start(FOOTNOTES_DATABASE_URL=url)


async def until_it_says(visitor, path, words):
    async def says():
        return words in (await visitor.get(path)).text

    await eventually(says)


def refusal(page):
    return " ".join("".join(page.all("//*[@role='alert']//text()")).split())


async def test_every_page_opens_empty_and_full_and_hostile_text_stays_text(
    start, visit, slack, site, on_either_database
):
    gateway = await start(slack, **on_either_database)
    visitor = await visit(gateway)
    assert {(await visitor.get(path)).status for path in PAGES.values()} == {200}

    paths = await fill(gateway, slack, site, HOSTILE)

    showing = set()
    for name, path in paths.items():
        page = await visitor.get(path, headers={"Accept-Language": "ar"})
        assert (page.status, page.all("//img | //*[@onerror]")) == (200, []), name
        assert not re.search(r"\badmin\.[a-z]+_", page.text), name
        assert not re.search(b"/hooks/unclear|a-key-of-ours", page.body), name
        if HOSTILE in page.text:
            showing.add(name)
    assert showing >= {"alerts", "receipts", "routes", "library", "access", "tokens", "watches", "status"}


async def test_a_member_gets_only_what_they_could_use_in_chat(start, visit, slack):
    gateway = await start(slack)
    await gateway.app.database.write(
        gateway.app.alerts.raise_event, Notice("storage.low", verbatim("Full")), episode="a:b"
    )
    member = await visit(gateway, slack.member)
    opened = {name: await member.get(path) for name, path in PAGES.items()}
    assert {name for name, page in opened.items() if page.status != 403} == FOR_MEMBERS
    assert not any("Full" in page.text for page in opened.values())
    for page in admin.PAGES:
        is_theirs = page.path.startswith(("/panel/libraries", "/panel/watches", "/panel/tokens/"))
        if page.method == "POST" and not is_theirs:
            assert (await member.post(re.sub(r"\{\w+\}", "x", page.path))).status == 403, page.path


async def test_a_member_s_library_is_theirs_alone_until_they_open_it(start, visit, slack):
    gateway = await start(slack)
    owner, other = await visit(gateway, slack.member), await visit(gateway, slack.person(1))
    await owner.post("/panel/libraries", {"name": "Mine", "files": NOTES})
    await until_it_says(owner, "/panel/libraries/mine?q=lamp", "lit at dusk")
    assert (await other.get("/panel/libraries/mine?q=lamp")).status == 404
    assert (
        "mine" not in (await other.get("/panel/libraries")).text + (await other.get("/panel/projects")).text
    )

    await owner.post("/panel/libraries/mine/terms", {"channels": ""})
    assert "lit at dusk" in (await other.get("/panel/libraries/mine?q=lamp")).text
    for action, fields in (("/mine/remove", {}), ("/mine/terms", {}), ("", {"name": "mine", "files": NOTES})):
        assert (await other.post(f"/panel/libraries{action}", fields)).status == 403

    assert (
        "Nothing is in it" in (await owner.post("/panel/libraries/mine/remove", {"source": "notes.md"})).text
    )
    assert "No libraries yet" in (await owner.post("/panel/libraries/mine/remove")).text


async def test_a_site_is_added_and_refreshed_and_what_is_past_a_limit_is_refused(start, visit, site):
    visitor = await visit(await start())
    await visitor.get("/panel/libraries")
    for fields, why in (
        ({}, "Choose files"),
        ({"files": [NOTES] * 21}, "20"),
        ({"url": site.url("/tarn"), "pages": "many"}, "whole number"),
        ({"url": site.url("/tarn"), "pages": "99999"}, "5,000"),
    ):
        refused = await visitor.post("/panel/libraries", {"name": "coast"} | fields)
        assert why in refusal(refused)
        assert refused.all("//details[@open]//input[@name='name']/@value") == ["coast"]
    await visitor.post("/panel/libraries", {"name": "coast", "url": site.url("/tarn"), "pages": "1"})
    await until_it_says(visitor, "/panel/libraries/coast", "Changes: 1 added")
    await visitor.post("/panel/libraries/coast/refresh")
    await until_it_says(visitor, "/panel/libraries/coast", "Nothing has changed")


async def test_routes_are_explained_silenced_and_removed(start, visit, slack):
    visitor = await visit(await start(slack))
    await visitor.get("/panel/routes")
    route = {"name": "a/../b", "target": "chat", "to": slack.public, "events": ["run.failed", "storage.low"]}
    refused = await visitor.post("/panel/routes", route | {"quiet_hours": "late"})
    assert "24-hour clock" in refusal(refused)
    assert refused.all("//input[@name='events'][@checked]/@value") == route["events"]
    added = await visitor.post("/panel/routes", route | {"group_seconds": "5m", "bare": "on"})
    assert "run.failed, storage.low" in added.text
    assert "5 min" in added.text
    assert "only the bare fact" in added.text

    explain = "/panel/routes/explain?event=storage.low"
    assert (await visitor.get(explain)).all("//main//li/span/text()") == ["Would go"]
    await visitor.get("/panel/routes/silences")
    silenced = await visitor.post("/panel/routes/silences", {"duration": "2h", "routes": "a/../b"})
    assert (await visitor.get(explain)).all("//main//li/span/text()") == ["Would not go"]
    await visitor.post(silenced.all("//main//li/form/@action")[0])
    assert "Nothing is silenced" in (await visitor.get("/panel/routes/silences")).text
    assert "r_0" in refusal(await visitor.get(f"{explain}&run=r_0"))
    assert "No routes yet" in (await visitor.post("/panel/routes/remove", {"name": "a/../b"})).text


async def test_the_bell_and_the_banner_hold_a_warning_for_as_long_as_it_lasts(gateway, visit):
    visitor, database = await visit(gateway), gateway.app.database
    for event in ("provider.auth_failed", "storage.low", "run.waiting"):
        await database.write(ledger.enter, Notice(event, verbatim(f"About {event}")), None, f"test:{event}")

    async def calling():
        page = await visitor.get("/panel/tokens")
        return page.all("//*[@class='bell-count']/text() | //*[@class='banner']/p/text()")

    assert await calling() == ["2", "About provider.auth_failed"]
    await database.write(ledger.close, "test:provider.auth_failed", "test:storage.low")
    assert await calling() == []
    assert "About storage.low" in (await visitor.get("/panel/alerts")).text
    assert "No active warnings" in (await visitor.get("/panel/alerts?active=1")).text


async def test_a_cost_that_is_unknown_is_not_shown_as_zero(gateway, visit):
    def spend(tx):
        today = [("tavily", None, "done")]
        earlier = [("openai", 1.5, "done"), ("openai", 0.25, "uncertain"), ("openai", None, "done")]
        for ago, made in ((0, today), (2, earlier), (8, [("old", 9, "done")])):
            for provider, usd, state in made:
                call = {"kind": "model", "what": "", "is_paid": True, "tokens": 0, "state": state, "usd": usd}
                tx.insert(calls, **call, provider=provider, started_at=tx.now - timedelta(days=ago))

        parent = life.create(tx, new_run())
        for run in (life.create(tx, new_run(parent_id=parent.id)), parent):
            life.end(tx, run, Finished(b"", "", 1))

    await gateway.app.database.write(spend)
    page = await (await visit(gateway)).get("/panel/spend?days=7")

    rows = [" ".join(" ".join(row.itertext()).split()) for row in page.all("//section//tbody/tr")]
    assert rows == ["openai at least $1.50 $0.25 3 1", "tavily unknown – 1 1"]
    assert "Today unknown" in " ".join(page.all("//dl[@class='stats']/div[1]//text()"))
    assert page.all("//dl[@class='stats']/div[4]/dd/text()") == ["1"]
    spent, reserved, _ = map(float, page.all("//rect[contains(@class, 'series')]/@height"))
    assert round(spent / reserved) == 6
    assert len(page.all("//circle[@class='series-unknown']")) == 2


async def test_a_request_is_approved_and_revoking_ends_a_token(start, visit, slack):
    gateway = await start(slack)
    app, stranger, visitor = gateway.app, slack.person(8), await visit(gateway)
    person = await app.database.read(app.services.people.identify, Sender(stranger, "stranger"))
    request = await app.database.write(requests.make, person, slack.public)
    assert "is now allowed" in (await visitor.post(f"/panel/access/requests/{request.id}/approve")).text
    await slack.message_with("An admin has allowed you", stranger.direct)
    assert "one person" in refusal(await visitor.post("/panel/access", {"entry": "slack:*", "role": "admin"}))

    [secret] = (await visitor.post("/panel/tokens", {"holder": stranger})).all("//*[@id='new-token']/text()")
    assert secret not in (await visitor.get("/panel/tokens")).text
    async with aiohttp.ClientSession(gateway.url, headers={"Authorization": f"Bearer {secret}"}) as http:
        assert (await http.get("/api/v1/runs")).status == 200
        await visitor.post("/panel/access/entry", {"entry": stranger, "role": "revoked"})
        assert (await http.get("/api/v1/runs")).status == 401
    assert f"revoked {stranger}" in (await visitor.get("/panel/access/audit")).text


async def test_a_watch_is_made_and_only_its_maker_or_an_admin_stops_it(start, visit, slack, site):
    gateway = await start(slack)
    maker, other = await visit(gateway, slack.member), await visit(gateway, slack.person(1))
    made = await maker.post("/panel/watches", {"subject": site.url("/tarn"), "every": "6h"})
    [stop] = made.all("//main//td//form/@action")
    assert "every 6 hours" in made.text
    assert "Nothing is watched" in (await other.get("/panel/watches")).text
    assert (await other.post(stop)).status == 404
    assert "Nothing is watched" in (await (await visit(gateway)).post(stop)).text


async def test_a_project_s_form_holds_all_its_defaults(start, visit):
    visitor = await visit(await start())
    await visitor.post("/panel/projects", {"name": "Legal", "options": "depth:deep memory:7d"})
    assert "depth" in refusal(await visitor.post("/panel/projects/legal", {"options": "dept:brief"}))
    saved = await visitor.post("/panel/projects/legal", {"options": "depth:brief"})
    assert saved.all("//form[@action='/panel/projects/legal']//input[@name='options']/@value") == [
        "depth:brief"
    ]
    assert not (await visitor.post("/panel/projects/legal/remove")).all("//h2[. = 'legal']")


async def test_settings_say_where_they_come_from_and_when_they_apply(start, visit):
    gateway = await start(file="runs.waiting = 9", FOOTNOTES_RUNS__AUTO_RESUME="false")
    visitor, runs = await visit(gateway), "/panel/settings/sections/runs"
    page = await visitor.get("/panel/settings")
    assert "Fixed by FOOTNOTES_RUNS__AUTO_RESUME" in page.text
    assert page.all("//input[@name='runs.waiting']/@placeholder") == ["9"]

    refused = await visitor.post(runs, {"runs.at_once": "500", "runs.plan_gate": "never"})
    assert "runs.at_once" in refusal(refused)
    assert "64" in refusal(refused)
    assert refused.all("//input[@name='runs.at_once']/@value") == ["500"]
    saved = await visitor.post(runs, {"runs.at_once": "6", "runs.plan_gate": "never", "runs.waiting": ""})
    assert "Restart Footnotes to apply runs.at_once." in saved.text
    assert gateway.app.services.settings.runs.plan_gate == "never"
    assert "Restart" not in (await visitor.post(runs, {"runs.at_once": ""})).text


async def test_a_key_is_never_shown_again_even_by_a_form_that_was_refused(start, visit):
    gateway = await start()
    visitor = await visit(gateway)
    await visitor.get("/panel/settings/secrets")
    pages = [
        await visitor.post("/panel/settings/secrets", {"name": "OPENAI_API_KEY", "value": value})
        for value in ("s3cret with spaces", "s3cret-key")
    ]
    await visitor.get("/panel/settings/models")
    pages.append(await visitor.post("/panel/settings/endpoints", {"name": "a b", "key": "s3cret-too"}))
    pages.append(await visitor.get("/panel/access/audit"))
    assert [bool(refusal(page)) for page in pages] == [True, False, True, False]
    assert not any(b"s3cret" in page.body for page in pages)
    assert gateway.app.current.secrets.openai_api_key == "s3cret-key"


async def test_instructions_and_playbooks_are_edited_and_given_back(start, visit):
    gateway = await start()
    visitor, path = await visit(gateway), "/panel/settings/instructions"
    default = gateway.app.current.instructions.snapshot().of("writer")
    await visitor.get(path)
    await visitor.post(f"{path}/roles/writer", {"text": "Be brief.\r\nBe kind."})
    await visitor.post(
        f"{path}/playbooks", {"name": "بحر", "description": "Of the sea", "text": "Mind tides."}
    )
    assert (
        gateway.app.current.instructions.snapshot("بحر").of("writer") == "Be brief.\nBe kind.\n\nMind tides."
    )
    await visitor.post(f"{path}/roles/writer", {"text": "Be brief.", "reset": "1"})
    await visitor.post(f"{path}/playbooks/بحر/remove")
    instructions = gateway.app.current.instructions
    assert (instructions.snapshot().of("writer"), instructions.playbooks()) == (default, [])
