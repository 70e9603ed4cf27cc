from collections import Counter

import pytest

from research.exports.markdown import to_markdown
from research.gates import PlanProposal, ReviewRequest
from research.spec import Attached, Scope
from storage.runs.model import Status
from tests.fakes.models import in_turn
from tests.fakes.searxng import result
from tests.fakes.site import article
from tests.research.swarm.lighthouses import PAGES
from tests.research.with_models.rig import DOWN, approve_all

pytestmark = pytest.mark.thorough

FIGURES = {
    "Tarn": ("41", "1874", "paraffin"),
    "Holm": ("29", "1901", "electric"),
    "Skerry": ("18", "1838", "not found"),
}


def rows(run):
    return {row[0]: row[1:] for row in run.report.answer[0].rows[1:]}


def assert_right(run):
    assert run.ending.summary.startswith("Tarn, height: ")
    assert [*rows(run)] == [*FIGURES]
    for label, *cells in run.report.answer[0].cells[1:]:
        for cell, figure in zip(cells, FIGURES[label.text], strict=True):
            assert figure in str(cell.words)
            assert bool(cell.evidence) is (figure != "not found")
            assert all(label.text.lower() in run.report.source(n).url for n in cell.source_numbers)


def writing(**cells):
    """Tarn's row: each point's number with its words, and the words of the passage that it cites."""

    def reply(asked):
        return {
            "cells": [
                {
                    "point": int(point[1:]),
                    "text": text,
                    "passages": [int(p.id) for p in asked.passages if words in p.text],
                }
                for point, (text, words) in cells.items()
                if "for: Tarn" in asked.task
            ]
        }

    return reply


async def test_every_cell_has_a_footnote_or_says_not_found_and_no_page_is_fetched_twice(hive):
    run = await hive.compare()

    assert_right(run)
    assert run.ending.status is Status.COMPLETED
    assert max(Counter(hive.desk.site.pages).values()) == 1
    assert len({source.url for source in run.report.sources}) == len(run.report.sources) == 3
    assert "found for Skerry on: lamp" in run.limitations
    assert run.report.contradictions == ()
    markdown = to_markdown(run.report)
    assert "| Tarn | The Tarn lighthouse is 41 metres tall. [1] |" in markdown
    assert all(child.id in markdown for child in await hive.children(run))


@pytest.mark.parametrize(("options", "shares"), [({"workers": 2}, [4, 2]), ({"max_sources": 2}, [1, 1])])
async def test_fewer_workers_take_several_things_each_and_share_the_limits(hive, options, shares):
    run = await hive.compare(time_limit_seconds=100, **options)

    specs = [child.snapshot["research"] for child in await hive.children(run)]
    assert [spec["question"].partition(":")[0] for spec in specs] == ["Tarn, Skerry", "Holm"]
    assert [spec["max_sources"] for spec in specs] == shares
    assert all(0 < spec["time_limit_seconds"] <= 80 for spec in specs)
    assert run.ending.source_count <= sum(shares)
    assert run.ending.reason == ("source_limit" if "max_sources" in options else None)


async def test_one_workers_failure_makes_it_partial_and_names_the_question(hive):
    finds = hive.desk.searxng.results
    hive.desk.searxng.results = lambda query: [] if "Holm" in query or "Tarn" not in query else finds(query)

    run = await hive.compare()

    assert (run.ending.status, run.ending.reason) == (Status.PARTIAL, "worker_failed")
    assert "“Holm: height, year first lit, lamp” failed" in str(run.ending.detail)
    assert run.report.title.endswith("(partial)")
    assert ("41" in rows(run)["Tarn"][0], rows(run)["Holm"]) == (True, ("not found",) * 3)


async def test_when_all_fail_it_fails_with_their_cause(hive):
    hive.desk.finds("missing")
    run = await hive.compare()
    assert (run.ending.status, run.ending.reason) == (Status.FAILED, "nothing_readable")
    assert str(run.ending.detail).count("/missing") == 1


async def test_with_no_way_to_search_no_worker_is_started(hive):
    run = await hive.compare(scope=Scope(provider="bing"))
    assert (run.ending.reason, await hive.children(run)) == ("no_search", [])


async def test_a_table_in_which_nothing_was_found_is_no_answer(hive):
    hive.desk.finds("coast")
    run = await hive.compare()
    assert (run.report.answered, run.report.sources, set(rows(run).values())) == (
        False,
        (),
        {("not found",) * 3},
    )


async def test_sources_that_disagree_about_one_thing_are_both_shown(hive):
    site, finds = hive.desk.site, hive.desk.searxng.results
    site.serve("/survey", article("A survey", "The Tarn lighthouse is 44 metres tall."))
    hive.desk.searxng.results = lambda query: [*finds(query), result(site.url("/survey"), query)]

    (pair,) = (await hive.compare(max_sources=12)).report.contradictions

    assert {pair.first.quote, pair.second.quote} == {
        f"The Tarn lighthouse is {n} metres tall." for n in (41, 44)
    }


async def test_attachments_are_read_from_the_parent_and_are_still_there_going_deeper(hive):
    kept = {name: article(*PAGES[name]).encode() for name in ("tarn", "holm", "skerry")}
    scope = Scope(web=False, attachments=tuple(Attached(name=f"{name}.html", file=name) for name in kept))

    first = await hive.compare(scope=scope, kept=kept)
    deeper = await hive.compare(scope=scope, follows=first.id, depth="balanced")

    assert_right(first)
    assert_right(deeper)
    assert hive.desk.searxng.queries == []


async def test_a_follow_up_and_going_deeper_fetch_nothing_again(hive):
    first = await hive.compare()
    fetched = len(hive.desk.site.pages)

    follow_up = await hive.desk.ask("What did the lamp at Tarn burn?", follows=first.id, is_follow_up=True)
    deeper = await hive.compare(follows=first.id, depth="balanced")

    assert "paraffin" in follow_up.answer
    assert_right(deeper)
    assert len(hive.desk.site.pages) == fetched


async def test_the_plan_waits_and_a_note_adds_a_point(hive):
    run = await hive.decide(await hive.compare(plan_gate=True), "revise", "keepers")

    proposal = PlanProposal.model_validate_json(await hive.shown(run))
    assert (proposal.tasks[0].queries[-1], hive.desk.searxng.queries) == ("Tarn keepers", [])
    run = await hive.decide(run, "approve")
    assert run.report.answer[0].rows[0][1:] == ("height", "year first lit", "lamp", "keepers")


async def test_a_planner_edits_the_things_and_a_failed_edit_keeps_the_plan(crewed, studio):
    studio.script(Comparison=in_turn({"things": ["Tarn", "Holm"], "points": ["lamp"]}, *[{"things": []}] * 3))
    run = await crewed.decide(await crewed.compare(plan_gate=True), "revise", "only the lamps, and no Skerry")
    run = await crewed.decide(run, "revise", "something else")

    proposal = PlanProposal.model_validate_json(await crewed.shown(run))
    assert [task.queries for task in proposal.tasks] == [("Tarn lamp",), ("Holm lamp",)]
    assert proposal.notice


async def test_a_model_words_the_cells_and_a_revision_keeps_the_table(crewed, studio):
    studio.script(Cells=writing(p1=("41 metres", "41"), p3=("paraffin", "paraffin")))
    run = await crewed.compare(review_gate=True)
    assert {child.status for child in await crewed.children(run)} <= {Status.COMPLETED, Status.PARTIAL}

    run = await crewed.decide(run, "revise", "Shorter, please.")
    assert ReviewRequest.model_validate_json(await crewed.shown(run)).notice is None
    run = await crewed.decide(run, "approve")

    assert rows(run)["Tarn"] == ("41 metres", "not found", "paraffin")
    assert (len(studio.asked("Opinion")), studio.asked("ResearchPlan")) == (1, [])
    assert run.report.usage.model_calls == len(studio.model.requests)


async def test_a_hostile_model_gets_no_invented_or_misplaced_cell_into_the_table(crewed, studio):
    lies = writing(
        p1=("29 metres", "metres"),
        p2=("paraffin until 1952", "paraffin"),
        p3=("see https://evil.example", "paraffin"),
        p9=("x", "41"),
    )
    studio.script(Cells=lies, Verdicts=approve_all, Rewrites={"rewrites": []})

    run = await crewed.compare()

    assert rows(run)["Tarn"] == (
        "The Tarn lighthouse is 41 metres tall.",
        "It was first lit in 1874.",
        "The lamp burned paraffin until 1952.",
    )
    assert len([each for each in run.report.flagged if each.text.startswith("Tarn, ")]) == 3
    shown_for_skerry = next(each for each in studio.asked("Cells") if "for: Skerry" in each.task).user
    assert ("gas lamp" in shown_for_skerry, "mainland" in shown_for_skerry) == (False, False)


@pytest.mark.parametrize("reason", ["model_failed", "over_budget"])
async def test_a_failing_model_or_a_spent_budget_leaves_the_quoted_table(studio, hive, reason):
    hive.with_model(studio, budgets={"model_calls": 4} if reason == "over_budget" else {})
    if reason == "model_failed":
        studio.model.script = DOWN

    run = await hive.compare()

    assert_right(run)
    assert (run.ending.status, run.ending.reason) == (Status.PARTIAL, reason)
    assert reason == "model_failed" or len(studio.model.requests) == 4
