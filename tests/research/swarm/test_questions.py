import asyncio

from research.gates import PlanProposal
from research.swarm.division import seconds_each
from research.swarm.spec import SwarmSpec
from storage.runs import queries
from storage.runs.model import Status
from storage.runs.tables import runs
from tests.fakes.searxng import result
from tests.fakes.site import article
from tests.research.swarm.lighthouses import PAGES
from tests.support.waiting import eventually

TWO_PARTS = "How tall is the Tarn lighthouse? When was the Holm lighthouse first lit?"


def plan(*questions):
    return {"tasks": [{"question": each, "queries": [each.lower()]} for each in questions]}


async def test_each_part_gets_a_worker_and_the_merged_report_says_nothing_twice(hive):
    run = await hive.ask(TWO_PARTS)

    children = await hive.children(run)
    assert [child.question for child in children[:2]] == [
        f"{each.strip()}?" for each in TWO_PARTS.split("?")[:2]
    ]
    assert {(child.snapshot["swarm"], child.kind) for child in children} == {(None, "research")}
    assert sum(child.snapshot["research"]["max_sources"] for child in children) == 12
    assert ("41 metres" in run.answer, "1901" in run.answer, run.ending.status) == (
        True,
        True,
        Status.COMPLETED,
    )
    texts = [claim.text for claim in run.report.claims]
    assert len(texts) == len(set(texts))


async def test_a_part_that_leans_on_another_is_given_its_subject(hive):
    run = await hive.ask(
        "How tall is the Tarn lighthouse? When was it first lit? Who kept the lamp?", depth="brief"
    )
    _, second, third = [child.question for child in await hive.children(run)]
    assert ("Tarn lighthouse" in second, third) == (True, "Who kept the lamp? (Tarn)")


async def test_two_workers_who_read_different_figures_give_a_contradiction_and_a_mirror_counts_once(hive):
    site = hive.desk.site
    site.serve("/survey", article("A survey", "The Tarn lighthouse is 44 metres tall."))
    site.serve("/mirror", article(*PAGES["tarn"]))
    pages = {"overview": "/survey", "limitations": "/mirror", "": "/tarn"}
    hive.desk.searxng.results = lambda query: [
        result(site.url(p), query) for w, p in pages.items() if w in query
    ][:1]

    run = await hive.ask(
        "How tall is the Tarn lighthouse?", SwarmSpec(workers=3), depth="brief", max_sources=3
    )

    assert len(run.report.contradictions) == 1
    assert (run.codes["mirror"], len(run.report.sources)) == ("mirror", 2)


async def test_workers_that_run_out_of_time_name_the_whole_limit(hive, clock):
    site = hive.desk.site
    site.hold("/holm")
    swarming = asyncio.create_task(hive.ask(TWO_PARTS, SwarmSpec(workers=2), time_limit_seconds=1000))
    await eventually(lambda: {"/holm", "/tarn"} <= set(site.paths))
    await eventually(lambda: hive.desk.db.read(queries.exists, runs.c.status == Status.COMPLETED))
    clock.advance(seconds=850)

    run = await swarming

    assert (run.ending.reason, "41 metres" in run.answer) == ("time_limit", True)
    assert "limit of 1000 seconds" in str(run.ending.detail)


def test_workers_that_must_wait_for_a_slot_share_the_time():
    assert [seconds_each(1000, 0, workers, 4) for workers in (4, 5)] == [800, 400]
    assert seconds_each(0, 12, 8, 4) == 0


async def test_a_planner_splits_it_once_and_its_inventions_head_no_section(crewed, studio):
    studio.script(ResearchPlan=plan("How tall is Tarn?", "When did Admiral Quist light Holm in 1666?"))
    run = await crewed.ask(TWO_PARTS, plan_gate=True, depth="brief")
    proposal = PlanProposal.model_validate_json(await crewed.shown(run))
    assert (len(proposal.tasks), crewed.desk.searxng.queries) == (2, [])

    run = await crewed.decide(run, "approve")

    assert (len(studio.asked("ResearchPlan")), len(await crewed.children(run))) == (1, 2)
    assert (run.report.answered, run.report.review) == (True, "passed")
    assert "Quist" not in f"{[str(each.heading) for each in run.report.sections]} {run.limitations}"


async def test_where_a_planner_sees_one_task_the_rules_add_another(crewed, studio):
    studio.script(ResearchPlan=plan("How tall is Tarn?"))
    run = await crewed.ask("How tall is the Tarn lighthouse?", plan_gate=True)
    assert len(PlanProposal.model_validate_json(await crewed.shown(run)).tasks) == 2
