import asyncio
import random
from dataclasses import replace

import pytest

from research.sources.kept import KeptSources
from research.spec import Scope
from storage.runs import life
from storage.runs.journal import Journal
from storage.runs.model import Failed
from tests.fakes.searxng import result
from tests.fakes.site import article
from tests.support.waiting import eventually

QUESTION = "How tall is the Harwick lighthouse?"
TOWER = ("Harwick lighthouse", "The Harwick lighthouse is 41 metres tall.")


def others(count):
    return {f"p{n}": (f"Harbour {n}", f"Pier {n} is near the Harwick lighthouse.") for n in range(count)}


async def test_a_quote_comes_from_the_kept_page_and_never_from_a_snippet(desk):
    desk.publish(tower=TOWER)
    desk.searxng.results = [result(desk.site.url("tower"), "Harwick", "The lighthouse is 99 metres tall.")]
    journal = await desk.journal(QUESTION)
    run = await desk.finish(journal)

    assert run.body == run.ending.summary == TOWER[1]
    kept = await KeptSources(journal, asyncio.to_thread).load(run.report.log.readings[0])
    [evidence] = run.report.answer[0].evidence
    assert kept.text[evidence.start : evidence.end] == TOWER[1]
    assert evidence.content_hash == kept.content_hash


@pytest.mark.parametrize(("depth", "limit"), [("brief", 6), ("balanced", 12), ("deep", 32)])
async def test_no_depth_reads_more_than_its_sources(desk, depth, limit):
    desk.publish(tower=TOWER, **others(19))
    run = await desk.ask(QUESTION, depth=depth)
    assert limit // 2 < run.ending.source_count == len(desk.site.pages) <= limit
    assert run.ending.partial is None


async def test_failed_pages_mirrors_and_word_lists_give_their_slots_to_others(desk):
    desk.publish(tower=TOWER, mirror=TOWER, words=("Words", "harwick lighthouse tall " * 2000), **others(2))
    desk.finds("gone", "bad/challenge", "words", "tower", "tower?utm_source=x", "mirror", "p0", "p1")
    run = await desk.ask(QUESTION, max_sources=2, depth="brief")

    assert run.codes == {
        "gone": "http_error",
        "challenge": "blocked",
        "words": "word_list",
        "tower": "ok",
        "mirror": "mirror",
        "p0": "ok",
    }
    assert "404" in run.limitations


async def test_a_truncated_page_is_never_cited(desk):
    desk.site.serve("/huge", article(*TOWER) + "<!--" + "x" * 6_000_000)
    desk.finds("huge")
    run = await desk.ask(QUESTION)
    assert (run.codes, run.report.claims) == ({"huge": "truncated"}, ())


async def test_no_results_lists_the_queries_and_cites_nothing(desk):
    desk.finds()
    run = await desk.ask(QUESTION)
    assert run.ending.why.reason == "no_results"
    assert QUESTION in str(run.ending.why.detail)
    assert {query.text for query in run.report.log.queries} == set(desk.searxng.queries)
    assert not run.report.answered
    assert not run.report.sources


async def test_an_outage_is_not_reported_as_finding_nothing(desk):
    desk.searxng.fault = "json_off"
    run = await desk.ask(QUESTION)
    assert run.ending.why.reason == "search_failed"
    assert "json" in str(run.ending.why.detail).lower()


async def test_with_no_way_to_search_a_run_fails_before_any_query(desk):
    run = await desk.ask(QUESTION, scope=Scope(provider="bing"))
    assert (run.ending.why.reason, desk.searxng.queries) == ("no_search", [])


async def test_when_every_fetch_fails_each_address_is_listed_with_its_cause(desk):
    desk.finds("gone", "bad/status?code=500")
    detail = str((await desk.ask(QUESTION)).ending.why.detail)
    assert all(each in detail for each in (desk.site.url("gone"), "404", "HTTP 500"))


async def test_a_thin_deep_run_fails_unless_that_is_allowed(desk):
    desk.publish(tower=TOWER)
    assert (await desk.ask(QUESTION, depth="deep")).ending.why.reason == "too_few_sources"
    assert (await desk.ask(QUESTION, depth="deep", allow_thin=True)).answer == TOWER[1]


async def test_the_time_limit_gives_a_partial_report_from_what_has_arrived(desk, clock):
    desk.publish(slow=("Slow", "Never read."), tower=TOWER)
    desk.site.hold("/slow")
    journal = await desk.journal(QUESTION, time_limit_seconds=20)
    asking = asyncio.create_task(desk.finish(journal))
    await eventually(lambda: any(key.startswith("read/") for key in journal._done))
    clock.advance(seconds=21)
    run = await asking

    assert (run.ending.partial.reason, run.answer) == ("time_limit", TOWER[1])
    assert run.report.title.endswith("(partial)")
    assert "20 s" in run.limitations


async def test_the_source_limit_is_partial_when_it_leaves_a_part_without_evidence(desk):
    desk.publish(tower=TOWER, ferry=("Ferry", "The Oxney ferry carries 80 passengers."))
    desk.searxng.results = lambda query: [
        result(desk.site.url("ferry" if "ferry" in query else "tower"), query)
    ]
    run = await desk.ask(f"{QUESTION} How many passengers does the Oxney ferry carry?", max_sources=1)
    assert run.ending.partial.reason == "source_limit"
    assert "Oxney ferry" in run.limitations


@pytest.mark.parametrize("private", [True, False])
async def test_a_second_hop_searches_for_what_was_learned_unless_that_is_private(desk, monkeypatch, private):
    fetcher = desk.researcher.workshop.fetcher
    fetch = fetcher.fetch

    async def fetch_as_marked(url, **options):
        return replace(await fetch(url, **options), private=private)

    monkeypatch.setattr(fetcher, "fetch", fetch_as_marked)
    desk.publish(
        tower=("Harwick lighthouse", "The designer of the Harwick lighthouse was Ilse Varga."),
        person=("Ilse Varga", "Ilse Varga was born in Szeged."),
    )
    desk.searxng.results = lambda query: [
        result(desk.site.url("person" if "Varga" in query else "tower"), query)
    ]
    run = await desk.ask("Where was the designer of the Harwick lighthouse born?")

    assert any("Varga" in query for query in desk.searxng.queries) is not private
    assert ("Szeged" in run.answer) is not private


async def test_a_run_that_is_stopped_after_every_step_gives_the_same_report(desk, db, monkeypatch):
    desk.publish(tower=TOWER, mirror=TOWER, **others(6))
    desk.finds("gone", "p0", "mirror", "p1", "tower", "p2", "p3", "p4", "p5")
    expected = await desk.ask(QUESTION, max_sources=5)
    shuffle, step, finished = random.Random(3), Journal.step, []

    async def step_then_die(journal, key, shape, work):
        async def late():
            await asyncio.sleep(shuffle.random() / 100)
            return await work()

        is_new = key not in journal._done
        value = await step(journal, key, shape, late)
        if is_new:
            finished.append(key)
            raise life.Superseded
        return value

    monkeypatch.setattr(Journal, "step", step_then_die)
    journal = await desk.journal(QUESTION, max_sources=5)
    while True:
        try:
            resumed = await desk.finish(journal)
            break
        except life.Superseded:
            run = await db.write(
                lambda tx, run: life.claim(tx, life.release(tx, run, orderly=True), "next"), journal.run
            )
            journal = await Journal.open(db, run)

    assert len(finished) == len(set(finished)) > 10
    assert resumed.report.claims == expected.report.claims
    assert list(resumed.codes.items()) == list(expected.codes.items())
    assert resumed.report.log.queries == expected.report.log.queries


async def test_a_cancelled_run_stops_at_its_next_write(desk, db):
    desk.publish(tower=TOWER)
    desk.site.hold("/tower")
    journal = await desk.journal(QUESTION)
    working = asyncio.create_task(desk.researcher(journal))
    await eventually(lambda: desk.site.pages)
    await db.write(life.request_cancel, journal.run, "admin")
    desk.site.release()
    with pytest.raises(life.Superseded):
        await working


async def test_a_folder_that_vanished_after_it_was_checked_fails_with_its_name(desk):
    run = await desk.ask(QUESTION, scope=Scope(web=False, corpus=str(desk.folder / "moved")))
    assert isinstance(run.ending, Failed)
    assert "moved" in str(run.ending.why.detail)
