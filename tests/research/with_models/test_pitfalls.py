"""The failures that users of research bots meet most often.

Two more belong to the chat. A reply over a platform's limit is in tests/adapters/contract
(`test_any_message_shows_all_that_its_author_meant_and_nothing_else` and
`test_a_failed_part_can_be_sent_again_and_the_order_holds`) and tests/notifications
(`test_parts_and_files_arrive_in_order_and_a_delivered_part_is_not_sent_again`). An event that arrives twice
is in tests/adapters/contract (`test_a_redelivery_has_the_same_key_across_a_restart_too`) and tests/gateway
(`test_a_redelivered_command_starts_nothing_twice_across_a_restart`).
"""

import asyncio
import json
import ssl

import pytest
import trustme
from aiohttp import web

from tests.acquisition.extraction.samples import pdf
from tests.fakes.models import Error, in_turn
from tests.fakes.models.sensible import sensible, tasks_of
from tests.fakes.searxng import result
from tests.fakes.site import Site
from tests.research.with_models.rig import (
    DOWN,
    HISTORY,
    LIT,
    QUESTION,
    TALL,
    TOWER,
    approve_all,
    drafting,
    markdown_of,
    what_the_reader_trusts,
)
from tests.support.waiting import eventually


@pytest.mark.parametrize(("found", "words"), [((), "found nothing"), (("gone",), "none of the pages")])
async def test_with_no_evidence_nothing_is_written_or_cited(studio, found, words):
    studio.desk.finds(*found)
    run = await studio.ask()
    assert all(each in markdown_of(run) for each in ("No answer can be supported", words))
    assert (studio.jobs, run.report.sources, run.report.usage.model_calls) == (["ResearchPlan"], (), 1)


async def test_an_invented_marker_or_address_is_never_published(studio):
    text = f"{TALL}{{a}}[9]\n\n{LIT} [9]\n\nThe lighthouse is on https://invented.example/a {{a}}."
    studio.script(draft=drafting(text, a=TALL), Verdicts=approve_all)
    run = await studio.ask()
    assert [(claim.text, claim.source_numbers) for claim in run.report.claims] == [(TALL, (1,))]
    assert [each.why for each in run.report.flagged] == ["source_not_read", "link_not_read"]


async def test_a_work_that_a_page_only_mentions_is_not_cited_as_read(studio):
    works = "On the Harwick lighthouse see Tall towers, doi:10.5555/tall, and Old lamps, doi:10.5555/lamps."
    studio.desk.publish(tower=(*TOWER, works))
    text = f"{TALL}{{a}} See Tall towers, doi:10.5555/lamps {{b}}.\n\n## References\n\nTall towers {{b}}"
    studio.script(draft=drafting(text, a=TALL, b="doi:"), Verdicts=approve_all)
    run = await studio.ask()
    assert [(each.url, each.title) for each in run.report.sources] == [
        (studio.desk.site.url("tower"), TOWER[0])
    ]
    assert "10.5555" not in what_the_reader_trusts(run)


async def test_a_snippet_reaches_neither_a_model_nor_the_report(studio):
    url, snippet = studio.desk.site.url, "The Harwick lighthouse is 99 metres tall. " * 9
    studio.desk.searxng.results = [result(url(path), "Harwick", snippet) for path in ("gone", "tower")]
    run = await studio.ask()
    assert (run.answer, "/tower" in studio.desk.site.pages) == (TALL, True)
    assert not any("99 metres" in each.user for each in studio.model.requests)


async def test_junk_is_not_cited_and_no_source_crowds_out_the_rest(studio):
    loud = (
        "Tall Harwick lighthouse",
        *(f"The Harwick lighthouse is tall, says visitor {n}." for n in range(60)),
    )
    studio.desk.publish(words=("Words", "harwick lighthouse tall " * 90_000), loud=loud, history=HISTORY)
    studio.desk.finds("bad/challenge", "words", "loud", "history")
    run = await studio.ask()
    assert run.codes == {"challenge": "blocked", "words": "word_list", "loud": "ok", "history": "ok"}
    assert studio.desk.site.pages.count("/bad/challenge") == 1
    assert LIT in [each.text for each in studio.asked("Selection")[0].passages]


@pytest.mark.parametrize("acquisition", [{"request_seconds": 2, "total_seconds": 2, "retries": 0}])
async def test_a_fetch_that_never_ends_is_listed_and_the_run_finishes_without_it(studio):
    async with Site() as slow:
        urls = [slow.url("bad/drip"), studio.desk.site.url("tower")]
        studio.desk.searxng.results = lambda query: [result(url, query) for url in urls]
        run = await studio.ask()
    assert (run.answer, run.codes["drip"], urls[0] in run.limitations) == (TALL, "timeout", True)


@pytest.mark.parametrize(("acquisition", "code"), [({}, "ok"), ({"pdf_megabytes": 10}, "resource_limit")])
async def test_a_large_slow_pdf_is_read_or_its_limit_named_and_a_bad_certificate_is_reported(studio, code):
    paper = pdf([("R", 11, 72, 700, TALL)]).replace(b"startxref", b"%" + b"0" * 15_000_000 + b"\nstartxref")

    async def slowly(request):
        response = web.StreamResponse(headers={"Content-Type": "application/pdf"})
        await response.prepare(request)
        for start in range(0, len(paper), 2**20):
            await response.write(paper[start : start + 2**20])
            await asyncio.sleep(0.01)
        return response

    studio.desk.site.route("/paper", slowly)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(
        tls := ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    )
    async with Site(tls=tls) as untrusted:
        urls = [untrusted.url("secure"), *map(studio.desk.site.url, ("paper", "history"))]
        studio.desk.searxng.results = lambda query: [result(url, query) for url in urls]
        run = await studio.ask()
    assert (run.codes["paper"], run.codes["secure"], untrusted.requests) == (code, "tls_failure", [])
    assert TALL in run.body if code == "ok" else "pdf_megabytes" in run.limitations


async def test_a_fenced_plan_is_unwrapped(studio):
    studio.script(ResearchPlan=lambda asked: f"Sure!\n```json\n{json.dumps(sensible(asked))}\n```")
    run = await studio.ask()
    assert (len(studio.asked("ResearchPlan")), run.ending.partial) == (1, None)


@pytest.mark.parametrize("plan", ["{}", {"tasks": []}, {"tasks": [{"question": QUESTION}]}])
async def test_a_malformed_plan_is_retried_and_then_replaced_in_plain_sight(studio, plan):
    studio.script(ResearchPlan=plan)
    run = await studio.ask()
    assert (len(studio.asked("ResearchPlan")), run.answer) == (3, TALL)
    assert "The plan was made without a model." in run.limitations


@pytest.mark.parametrize("status", [None, 429])
async def test_evidence_that_is_too_large_is_packed_smaller_and_not_fetched_again(studio, status):
    studio.script(draft=in_turn(Error("too_large", status=status), sensible))
    run = await studio.ask()
    assert [len(each.passages) for each in studio.asked("draft")] == [2, 1]
    assert (run.answer, run.ending.partial, sorted(studio.desk.site.pages)) == (
        TALL,
        None,
        ["/history", "/tower"],
    )


async def test_an_ordinary_rate_limit_waits_as_it_is_told(studio, clock):
    studio.script(draft=in_turn(Error("rate_limited", headers={"Retry-After": "100"}), sensible))
    journal = await studio.journal()
    asking = asyncio.create_task(studio.desk.finish(journal))
    await eventually(lambda: "writer/model0/1" in journal._done)
    await asyncio.sleep(0.1)
    assert len(studio.asked("draft")) == 1
    clock.advance(seconds=101)
    assert ((await asking).ending.partial, len(studio.asked("draft"))) == (None, 2)


async def test_one_branch_that_fails_is_named_and_the_others_are_kept(studio):
    def down_for_the_ferry(asked):
        return DOWN if any("ferry" in task for task in tasks_of(asked).values()) else sensible(asked)

    ferry = "How many passengers does the Oxney ferry carry?"
    studio.script(Selection=down_for_the_ferry, Grades=down_for_the_ferry)
    run = await studio.ask(f"{QUESTION} When was the Harwick lighthouse first lit? {ferry}")
    assert (TALL in run.body, LIT in run.body, run.ending.partial.reason) == (True, True, "model_failed")
    assert (ferry in run.limitations, QUESTION in run.limitations) == (True, False)
