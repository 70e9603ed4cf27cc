from dataclasses import replace
from datetime import UTC, datetime

import pytest

from config.addresses import Address
from config.errors import Invalid
from gateway.access.visibility import Readers
from gateway.inquiry.request import ResearchRequest
from gateway.inquiry.snapshot import Inquiry
from gateway.libraries import managing
from gateway.projects import service
from gateway.projects.memory import recall
from gateway.projects.options import read_changes
from research.report import Report
from research.reporting.runlog import RunLog
from research.spec import ResearchSpec, Scope
from storage import destinations
from storage.runs import life
from storage.runs.model import Finished
from tests.gateway.libraries.conftest import OPERATOR, SETTINGS

QUESTION = "What is the speed of the ferry from Tarn to Holm?"


async def configure(db, typed):
    return await db.write(service.change, "Ops", read_changes(typed), OPERATOR, SETTINGS)


async def resolved(db, readers=None, has_files=False, **options):
    request = ResearchRequest.read({"question": QUESTION} | options)
    return await db.read(service.with_defaults, "ops", request, readers, has_files=has_files)


async def chat(db, name):
    return Readers(await db.write(destinations.ensure, Address("slack", name)), None)


def inquiry(question=QUESTION, **spec):
    return Inquiry(research=ResearchSpec(question=question, **spec))


async def reported(db, asked, readers, *, answered=True):
    log = RunLog("r", datetime(2026, 1, 1, tzinfo=UTC))
    report = Report(title="Ferry", answered=answered, log=log)
    new = replace(asked.asked_by(OPERATOR), project="ops", destination_id=readers.destination)
    ending = Finished(report.model_dump_json().encode(), "Nine knots.", 1)
    return await db.write(lambda tx: life.end(tx, life.create(tx, new), ending))


@pytest.mark.parametrize(
    "typed", ["depth:quick in:manual", "Depth=quick, library = manual", "depth quick in: manual"]
)
async def test_a_project_fills_in_what_a_request_leaves_open(db, typed):
    await configure(db, typed)
    request = await resolved(db)
    assert (request.depth, request.library) == ("brief", "manual")
    assert (await resolved(db, depth="balanced")).depth == "balanced"
    for own in (
        {"web": "on"},
        {"site": "a.example"},
        {"has_files": True},
        {"question": "Is http://a.example up?"},
    ):
        assert (await resolved(db, **own)).library is None

    await configure(db, "library:none")
    assert (await resolved(db)).library is None


@pytest.mark.parametrize(
    "typed", ["dept:deep", "depth:bottomless", "sources:0", "library:none2", "memory:soon", "time"]
)
async def test_a_setting_that_no_run_could_have_is_refused(db, typed):
    with pytest.raises(Invalid):
        await configure(db, typed)
    assert [each.name for each in await db.read(service.every)] == ["default"]


async def test_a_projects_library_that_a_chat_may_not_read_is_neither_named_nor_replaced_by_the_web(
    db, stacks
):
    stacks.write(ferry="The ferry makes nine knots.")
    only = await db.write(managing.chat_at, Address("slack", "C1"))
    await stacks.add(name="payroll", terms={"channels": (only,), "project": "ops"})
    await configure(db, "library:payroll")
    assert (await resolved(db, await chat(db, "C1"))).library == "payroll"
    with pytest.raises(Invalid, match="cannot be read here") as refusal:
        await resolved(db, await chat(db, "C2"))
    assert "payroll" not in str(refusal.value)

    await db.write(service.remove, "ops", OPERATOR)
    assert [(each.name, each.libraries) for each in await db.read(service.every)] == [
        ("default", ["payroll"])
    ]


async def test_memory_offers_a_report_only_for_the_same_question_and_scope(db):
    here = await chat(db, "C1")
    run = await reported(db, inquiry(), here)
    same = [
        inquiry(),
        inquiry("Please tell me: what’s the speed of the ferry from tarn to holm"),
        inquiry(depth="brief"),
    ]
    for asked in same:
        assert await db.read(recall, here, "ops", asked) == run
    others = [
        inquiry("What is the speed of the ferry from Holm to Tarn?"),
        inquiry(depth="deep"),
        inquiry(language="ar"),
        inquiry(scope=Scope(site="a.example")),
        inquiry(follows=run.id, is_follow_up=True),
    ]
    for asked in others:
        assert await db.read(recall, here, "ops", asked) is None


async def test_memory_keeps_to_its_readers_its_project_and_its_time(db, clock):
    here = await chat(db, "C1")
    await reported(db, inquiry(), here)
    assert await db.read(recall, await chat(db, "C2"), "ops", inquiry()) is None
    assert await db.read(recall, here, "default", inquiry()) is None

    clock.advance(days=8)
    assert await db.read(recall, here, "ops", inquiry())
    await configure(db, "memory:7d")
    assert await db.read(recall, here, "ops", inquiry()) is None


async def test_memory_offers_no_report_that_found_no_answer_or_read_an_older_version(db):
    here = await chat(db, "C1")
    first, second = (inquiry(scope=Scope(web=False, library="docs", library_version=n)) for n in (1, 2))
    await reported(db, first, here)
    await reported(db, second, here, answered=False)
    assert await db.read(recall, here, "ops", first)
    assert await db.read(recall, here, "ops", second) is None
