import pytest

from research.gates import plan_markdown
from research.review.advice import advice_asked
from research.spec import Scope
from storage.runs.model import Failed
from tests.fakes.models import in_turn
from tests.fakes.models.sensible import sensible
from tests.research.with_models.rig import DOWN, LIT, QUESTION, TALL, drafting, markdown_of

ADVICE = "Should I take 400 mg of ibuprofen for my back?"
LEAFLET = ("Ibuprofen", "Adults take 400 mg of ibuprofen for back pain.")


def questions(proposal):
    return [task.question for task in proposal.tasks]


async def test_the_plan_waits_before_anything_is_searched_and_the_wait_costs_no_time(studio, clock):
    settings = studio.model.settings(price=(3, 15))
    journal = await studio.journal(plan_gate=True, topic_seeds=("keepers",), settings=settings)
    proposal = await studio.waiting(journal)

    assert (questions(proposal), studio.desk.searxng.queries) == ([QUESTION, "keepers"], [])
    assert f"about ${proposal.estimated_usd:.2f}" in plan_markdown(proposal)
    clock.advance(days=3)
    run = await studio.desk.finish(await studio.decide(journal, "approve"))
    assert (run.answer, run.ending.partial, len(studio.asked("ResearchPlan"))) == (TALL, None, 1)


async def test_a_plan_names_the_limit_that_kept_the_planner_out(studio):
    settings = studio.model.settings(price=(3, 15)) | {"budgets": {"run_usd": 0.001}}
    notice = str((await studio.waiting(await studio.journal(plan_gate=True, settings=settings))).notice)
    assert notice.startswith("The plan was made without a model.")
    assert "limit of $" in notice


async def test_with_no_way_to_search_no_plan_is_paid_for(studio):
    run = await studio.ask(plan_gate=True, scope=Scope(provider="bing"))
    assert (type(run.ending), run.ending.why.reason, studio.jobs) == (Failed, "no_search", [])


async def test_a_plan_says_when_its_cost_is_unknown_and_who_will_see_private_files(studio):
    settings = {
        "endpoints": {"far": {"base_url": "https://models.example/v1"}, "fake": studio.model.endpoint()},
        "models": {"planner": "fake/model", "writer": "far/unpriced"},
        "budgets": {"money_caps": False},
    }
    files = studio.desk.files(notes=TALL)
    on_files = await studio.waiting(await studio.journal(plan_gate=True, scope=files, settings=settings))
    on_the_web = await studio.waiting(await studio.journal(plan_gate=True, settings=settings))
    assert (on_files.estimated_usd, on_files.remote_endpoints, on_the_web.remote_endpoints) == (
        None,
        ("far",),
        (),
    )


async def test_an_edit_is_shown_again_and_a_failed_one_keeps_the_previous_plan(studio):
    studio.script(ResearchPlan=in_turn(sensible, sensible, "{}"))
    journal = await studio.journal(plan_gate=True)
    await studio.waiting(journal)
    edited = await studio.waiting(journal := await studio.decide(journal, "revise", "When was it first lit?"))
    kept = await studio.waiting(journal := await studio.decide(journal, "revise", "And the keepers?"))

    assert questions(edited) == questions(kept) == [QUESTION, "When was it first lit?"]
    assert (edited.notice, "previous plan is kept" in plan_markdown(kept)) == (None, True)
    run = await studio.desk.finish(await studio.decide(journal, "approve"))
    assert ("first" in studio.desk.searxng.queries, run.ending.partial) == (True, None)


async def test_without_a_model_the_lines_of_a_note_become_tasks(studio):
    journal = await studio.journal(plan_gate=True, models=None, depth="brief")
    before = questions(await studio.waiting(journal))
    after = await studio.waiting(
        await studio.decide(journal, "revise", "- first lit\r\n\r\n2. [keepers](x)\r\n")
    )
    assert questions(after) == [*before, "first lit", "[keepers](x)"]
    assert r"\[keepers\](x)" in plan_markdown(after)


async def test_approval_publishes_what_was_shown_and_calls_no_model(studio, clock):
    journal = await studio.journal(review_gate=True)
    request, calls = await studio.waiting(journal), len(studio.jobs)
    clock.advance(days=3)
    run = await studio.desk.finish(await studio.decide(journal, "approve"))

    assert (request.cause, len(studio.jobs)) == ("requested", calls)
    assert run.report.model_copy(update={"approval": None}) == request.report
    assert "Approved by admin" in markdown_of(run)


async def test_a_persons_revision_is_checked_and_waits_again(studio):
    studio.script(draft=in_turn(sensible, drafting(f"{LIT}{{a}} It has 7 bells {{a}}.", a=LIT), DOWN))
    journal = await studio.journal(review_gate=True)
    await studio.waiting(journal)
    revised = await studio.waiting(journal := await studio.decide(journal, "revise", "Lead with the year."))
    same = await studio.waiting(await studio.decide(journal, "revise", "Once more."))

    assert "Lead with the year." in studio.asked("draft")[1].task
    assert ([each.text for each in revised.report.claims], len(revised.report.flagged)) == ([LIT], 1)
    assert (same.report.claims, "could not be made" in str(same.notice)) == (revised.report.claims, True)


@pytest.mark.parametrize("judge", ["says it is none", "is down", "is not set"])
async def test_personal_advice_waits_whatever_the_reviewer_does(studio, judge):
    studio.desk.publish(leaflet=LEAFLET)
    studio.script(Opinion=DOWN if judge == "is down" else sensible)
    journal = await studio.journal(ADVICE, **({"models": None} if judge == "is not set" else {}))
    assert (await studio.waiting(journal)).cause == "medical"


async def test_a_reviewer_can_see_advice_that_the_words_do_not_show(studio):
    studio.script(Opinion={"verdict": "pass", "personal_advice": "legal"})
    assert "legal advice" in str((await studio.waiting(await studio.journal())).why)


@pytest.mark.parametrize(
    ("question", "field"),
    [
        ("I’m on warfarin, is grapefruit a problem?", "medical"),
        ("My son has a fever of 39, what now?", "medical"),
        ("هل يمكنني مضاعفة جرعة الدواء؟", "medical"),
        ("Can I sue my landlord over the mould?", "legal"),
        ("Soll ich meinen Vermieter verklagen?", "legal"),
        ("Should I put my savings into bitcoin?", "financial"),
        ("Should we refinance our mortgage now?", "financial"),
        ("What is the usual dose of ibuprofen?", None),
        ("How do index funds work?", None),
        ("When may a landlord evict a tenant in Ontario?", None),
        ("How do I diagnose my slow query?", None),
        ("Should we invest in better tests for our API contract?", None),
        ("Can I store stock prices in my SQLite database?", None),
    ],
)
def test_advice_on_ones_own_case_is_told_from_a_factual_question(question, field):
    assert advice_asked(question) == field
