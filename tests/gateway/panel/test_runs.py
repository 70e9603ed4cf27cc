"""The pages about runs, as a browser without scripts sees them."""

import re
from urllib.parse import unquote

import pytest

from config.phrases import say
from storage.runs import queries
from storage.runs.model import Shortfall
from tests.fakes.searxng import result
from tests.fakes.site import article
from tests.gateway.panel import filling
from tests.gateway.panel.filling import QUESTION
from tests.research.swarm.lighthouses import COMPARISON
from tests.support.panel import stored_bytes
from tests.support.waiting import eventually

HOSTILE = '"><script>alert(1)</script><img src=x onerror=alert(2)>{{7*7}}'


def listed(page):
    return page.all("//ol[@class='runs']/li/div/a/@href")


async def test_a_run_is_started_with_its_options_and_its_footnote_leads_into_the_source(coast, visit):
    visitor = await visit(coast.gateway)
    fields = {"question": QUESTION, "depth": "brief", "site": "", "max_sources": "3", "model": "none"}
    started = await visitor.post("/panel/runs", fields | {"topic_seeds": "lamps, wicks\r\n\r\nkeepers"})
    run = await coast.gateway.app.database.read(queries.get, started.url.name)
    asked = run.snapshot["research"]
    assert (run.origin, asked["max_sources"], asked["topic_seeds"]) == (
        "panel",
        3,
        ["lamps, wicks", "keepers"],
    )

    report = await visitor.get(await coast.at_rest(run.id))
    source = await visitor.get(report.all("//span[contains(., '41 metres')]/a/@href")[0])
    assert "41 metres tall" in source.all("//mark/text()")[0]
    assert "paraffin" in "".join(source.all("//blockquote/p/text()"))
    assert unquote(source.all("//footer/a/@href")[0]).startswith(coast.site.url("/tarn#:~:text=The Tarn"))

    files = [await visitor.get(link) for link in report.all("//a[@download]/@href")]
    kinds = [each.headers["Content-Disposition"].rpartition(".")[2] for each in files]
    assert (kinds, b"41 metres" in files[0].body) == (["html", "docx", "md", "json", "bib"], True)
    assert coast.site.url("/tarn") in (await visitor.get(f"{report.url.path}/log")).text

    following = await visitor.post(
        f"{report.url.path}/ask-more", {"question": "What did the Tarn lamp burn?"}
    )
    assert "paraffin" in (await visitor.get(await coast.at_rest(following.url.name))).text
    assert "Research, balanced" in (await visitor.post(f"{report.url.path}/go-deeper")).text


async def test_what_is_wrong_is_said_and_what_was_typed_is_kept(coast, visit):
    visitor = await visit(coast.gateway)
    await visitor.get("/panel/?kind=swarm")
    typed = {
        "kind": "swarm",
        "question": COMPARISON,
        "depth": "deep",
        "plan_gate": "on",
        "time_limit": "soon",
    }
    refused = await visitor.post("/panel/runs", typed)
    assert (refused.status, "soon" in refused.all("string(//*[@role='alert'])")) == (422, True)
    assert typed.items() <= dict(refused.all("//form[@action='/panel/runs']")[0].form_values()).items()

    assert (await visitor.post("/panel/runs", {"question": "x" * 300_000})).status == 413
    assert (await visitor.post("/panel/runs", {"kind": "crawl", "url": "javascript:alert(1)"})).status == 422
    for path in ("runs?cursor=x", "runs?status=odd", "?kind=odd"):
        assert (await visitor.get(f"/panel/{path}")).status == 422
    for path in ("runs/r_0", "runs/%00", "runs/%ff/log", "static/..%2Fsite.py", "shared/r_0/%d9%a1"):
        assert (await visitor.get(f"/panel/{path}")).status == 404
    assert listed(await visitor.get("/panel/runs")) == []


@pytest.mark.thorough
async def test_a_draft_is_read_before_it_is_approved_and_an_old_page_approves_nothing(coast, visit):
    visitor, path = await visit(coast.gateway), await coast.run(model="fake/model", review_gate=True)
    draft = await visitor.get(path)
    assert ["41 m" in side or "38 m" in side for side in draft.all("//*[@class='pair']//span/text()")] == [
        True
    ] * 2
    assert "1990" in draft.all("string(//*[@id='kept-out'])")
    assert "1990" not in draft.all("string(//*[@class='prose'])")
    assert (await visitor.get(draft.all("//a[@class='marker']/@href")[0])).all("//blockquote/p/text()")
    assert (await visitor.get(f"{path}/share")).status == 404

    assert (await visitor.post(f"{path}/decide", {"verdict": "approve", "gate": "review/0"})).status == 409
    await visitor.post(
        f"{path}/decide", {"verdict": "approve", "gate": draft.all("//*[@name='gate']/@value")[0]}
    )
    assert "Approved by operator" in (await visitor.get(await coast.at_rest(draft.url.name))).text


@pytest.mark.thorough
async def test_an_interrupted_run_is_resumed_and_a_running_one_cancelled(coast, visit):
    visitor, app = await visit(coast.gateway), coast.gateway.app
    coast.site.hold("/slow")
    run = await coast.begin(question="How tall is the Fog lighthouse?", plan_gate=True)
    path = await coast.at_rest(run.id)

    def interrupt(tx):
        decided = app.services.decisions.decide(tx, run.id, filling.ASKER, "approve")
        app.services.runs.interrupt(tx, decided, Shortfall("auto_resume_off", say("request.auto_resume_off")))

    await app.database.write(interrupt)
    assert (await visitor.get(path)).all(f"//form[@action='{path}/resume']")
    await visitor.post(f"{path}/resume")
    await eventually(lambda: "/slow" in coast.site.paths)
    rail = (await visitor.get(f"{path}/progress")).all("//ol[@class='rail']/li/@class")
    assert re.fullmatch("(done )+current( ahead)+", " ".join(rail))
    await visitor.post(f"{path}/cancel")
    assert "Cancelled by operator" in (await visitor.get(await coast.at_rest(run.id))).text


@pytest.mark.thorough
async def test_the_stage_at_which_a_run_failed_does_not_look_like_one_that_waits(coast, visit):
    page = await (await visit(coast.gateway)).get(
        await coast.run(question="Who painted the harbour wall blue?")
    )
    assert page.all("//li[@aria-current='step']/@class") == ["failed"]


@pytest.mark.thorough
async def test_a_comparison_has_a_footnote_in_every_cell_that_was_found(coast, visit):
    visitor, path = await visit(coast.gateway), await coast.run(kind="swarm", question=COMPARISON)
    table = await visitor.get(path)
    assert table.all("//td[not(.//a)]//text()") == ["not found"]
    source = await visitor.get(table.all("//td[contains(., '29 metres')]//a/@href")[0])
    assert "always been electric" in "".join(source.all("//blockquote/p/text()"))
    assert len(listed(await visitor.get(f"{path}/log"))) == 3


async def test_history_is_searched_paged_archived_and_deleted(tmp_path, coast, visit, monkeypatch):
    monkeypatch.setattr("gateway.panel.pages.history.PAGE_SIZE", 1)
    visitor = await visit(coast.gateway)
    done, failed = await coast.run(), await coast.run(question="Who painted the café wall blue?")
    first = await visitor.get("/panel/runs")
    assert (listed(first), listed(await visitor.get(first.all("//a[@rel='next']/@href")[0]))) == (
        [failed],
        [done],
    )
    assert listed(await visitor.get("/panel/runs?q=CAFE+wall&kind=")) == [failed]
    assert listed(await visitor.get("/panel/runs?status=done")) == [done]

    archived = await visitor.post(f"{done}/archive")
    assert (listed(archived), "is in the archive" in archived.text) == ([], True)
    in_archive = await visitor.get("/panel/runs?archived=yes")
    assert (listed(in_archive), "is in the archive" in in_archive.text) == ([done], False)
    assert listed(await visitor.post(f"{done}/archive", {"undo": "yes"})) == []

    await visitor.get(failed)
    assert listed(await visitor.post(f"{failed}/delete")) == [done]
    assert b"painted" not in stored_bytes(tmp_path)


async def test_a_member_finds_no_trace_of_another_persons_run(tmp_path, clock, stack, slack, visit):
    coast = await stack.enter_async_context(filling.coast(tmp_path, clock, slack))
    path = await coast.run(slack.member)
    asker, other = await visit(coast.gateway, slack.member), await visit(coast.gateway, slack.person(1))
    for page in ("", "/progress", "/events", "/log", "/footnotes/1", "/export?format=md", "/share"):
        assert [(await each.get(path + page)).status for each in (asker, other)] == [200, 404], page
    for action in ("cancel", "resume", "decide", "archive", "delete", "go-deeper", "ask-more"):
        assert (await other.post(f"{path}/{action}")).status == 404, action
    for page in ("/panel/", "/panel/runs?q=Tarn"):
        assert [listed(await each.get(page)) for each in (asker, other)] == [[path], []]


async def test_hostile_words_stay_text_on_every_page(coast, visit):
    written = HOSTILE.replace("<", "&lt;")
    page = article(
        f"Tarn {written}", f"The Tarn lighthouse is 41 metres tall, says {written} to all.", written
    )
    coast.site.serve("/tarn", page + '<a href="javascript:alert(3)">Next</a>')
    coast.searxng.results = [result(coast.site.url("/tarn"), HOSTILE), result("javascript:alert(4)", "Tarn")]
    visitor, question = await visit(coast.gateway), f"How tall is the Tarn lighthouse? {HOSTILE}"
    report, plan = await coast.run(question=question), await coast.run(question=question, plan_gate=True)
    crawl = await coast.run(kind="crawl", url=coast.site.url("/tarn"), delay_ms=0)
    shared = (await visitor.get(f"{report}/share")).all("//*[@id='link']/@value")[0]

    paths = [report, f"{report}/log", f"{report}/footnotes/1", plan, crawl, "/panel/runs"]
    for path in (*paths, shared.removeprefix(coast.gateway.url)):
        shown = await visitor.get(path)
        assert "<script>alert(1)</script>" in shown.text, path
        assert shown.all("//img | //body//script | //@onerror | //@href[contains(., 'javascript:')]") == []
    assert (await visitor.get("/panel/runs", params={"q": HOSTILE})).all("//*[@name='q']/@value") == [HOSTILE]


async def test_language_and_theme_follow_the_browser_until_they_are_chosen(start, visit):
    visitor = await visit(await start(), None)
    in_arabic = await visitor.get("/panel/sign-in", headers={"Accept-Language": "fr-FR, ar;q=0.8, en;q=0.5"})
    assert dict(in_arabic.tree.attrib) == {"lang": "ar", "dir": "rtl", "data-theme": "auto"}
    await visitor.post("/panel/preferences", {"theme": "dark"})
    chosen = await visitor.post("/panel/preferences", {"language": "en"}, headers={"Accept-Language": "ar"})
    assert dict(chosen.tree.attrib) == {"lang": "en", "dir": "ltr", "data-theme": "dark"}
