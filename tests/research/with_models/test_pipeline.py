import asyncio
import random
from collections import Counter

import lxml.html
import pytest

from research.claims.accuracy import Accuracy, keep_accuracy
from research.exports.html import to_html
from research.exports.markdown import to_markdown
from research.instructions import InstructionSet, Playbook
from research.report import Report
from research.spec import Attached, Scope
from storage.runs import life
from storage.runs.journal import Journal
from tests.fakes.models import Error, Reply, in_turn
from tests.fakes.models.sensible import for_each_task, numbered, sensible
from tests.research.with_models.rig import DOWN, LIT, QUESTION, TALL, TOWER, cite, drafting, markdown_of
from tests.support.waiting import eventually

JOBS = ["ResearchPlan", "Selection", "Grades", "draft", "Verdicts", "Opinion"]
TWO_QUESTIONS = f"{QUESTION} When was the Harwick lighthouse first lit?"
HEIGHT = "The Harwick lighthouse stands 41 metres tall"


async def test_each_role_is_asked_once_and_the_log_says_who_did_what(studio):
    studio.script(draft=drafting(f"# Harwick's height\n\n{HEIGHT} {{a}}.", a=TALL))
    run = await studio.ask()

    assert sorted(studio.jobs) == sorted(JOBS)
    assert (run.report.title, run.answer, run.ending.partial) == ("Harwick's height", f"{HEIGHT}.", None)
    assert [each.quote for each in run.report.answer[0].evidence] == [TALL]
    assert (run.report.review, run.report.usage.model_calls) == ("passed", len(JOBS))
    roles = {stage.name: [role for role, _ in stage.workers] for stage in run.report.log.stages}
    assert roles == {
        "planning": ["planner"],
        "searching": [],
        "reading": ["critic", "executor"],
        "writing": ["writer"],
        "checking": ["verifier"],
        "reviewing": ["reviewer"],
    }
    assert "Planner: `fake/model`" in to_markdown(run.report)


async def test_page_text_reaches_a_model_only_as_passages(studio):
    studio.script(
        Grades=in_turn(for_each_task({"answered": False, "missing": "41 metres"}), sensible),
        draft=drafting("It is 41 metres tall {a}. It has 41 bells and 9 cats {a}.", a=TALL),
        Opinion={"verdict": "revise", "notes": "Say 41 metres first."},
    )
    await studio.ask()
    assert {"Rewrites", "draft"} <= set(studio.jobs)
    assert not [each for each in studio.model.requests if "41 metres" in each.task + each.system]


async def test_the_report_names_its_checker_and_its_accuracy_once_that_is_measured(studio, tmp_path):
    assert "`fake/model`, whose accuracy has not been measured" in markdown_of(await studio.ask())
    keep_accuracy("fake/model", Accuracy(balanced_accuracy=0.83, wrongly_kept_out=0.1, pairs=50), tmp_path)
    assert "`fake/model`: balanced accuracy 83%" in markdown_of(await studio.ask())


@pytest.mark.parametrize(
    ("role", "jobs"),
    [
        ("planner", {"ResearchPlan"}),
        ("executor", {"Selection"}),
        ("critic", {"Grades"}),
        ("writer", {"draft"}),
        ("verifier", set()),
        ("reviewer", {"Opinion"}),
    ],
)
async def test_roles_without_a_model_use_their_rules(studio, role, jobs):
    run = await studio.ask(settings={"models": {role: "fake/model"}})
    assert (set(studio.jobs), run.answer, run.ending.partial) == (jobs, TALL, None)
    assert ("the word checker, which uses no model: balanced" in markdown_of(run)) == (role == "writer")


@pytest.mark.parametrize("job", JOBS)
async def test_a_model_that_fails_at_any_stage_leaves_a_partial_report_that_says_why(studio, job):
    studio.script(**{job: Error("no_credit", "The till is empty.")})
    run = await studio.ask()
    assert (run.answer, run.ending.partial.reason) == (TALL, "model_failed")
    assert run.report.title.endswith("(partial)")
    assert run.limitations.count("The till is empty.") == 1
    assert run.report.review == ("pending" if job == "Opinion" else "passed")


@pytest.mark.parametrize("calls", [1, 3, 5])
async def test_a_breached_budget_is_named_and_never_overshot(studio, calls):
    run = await studio.ask(settings={"budgets": {"model_calls": calls}})
    assert len(studio.jobs) == run.report.usage.model_calls == calls
    assert (run.answer, run.ending.partial.reason, run.report.review) == (TALL, "over_budget", "pending")
    assert run.limitations.count(f"limit of {calls} model calls") == 1


@pytest.mark.parametrize(("price", "is_told"), [((1, 2), True), (None, False)])
async def test_a_paid_call_that_broke_off_and_was_made_again_is_admitted(studio, price, is_told):
    studio.script(draft=in_turn(Reply("The Harwick", ending="drop"), sensible))
    run = await studio.ask(settings=studio.model.settings(price=price))
    assert (len(studio.asked("draft")), run.answer, run.ending.partial) == (2, TALL, None)
    assert ("Paid calls to a model that broke off: 1." in markdown_of(run)) == is_told


async def test_a_run_that_fails_admits_such_a_call_too(studio):
    studio.desk.searxng.results = []
    studio.script(ResearchPlan=in_turn(Reply("{", ending="drop"), sensible))
    run = await studio.ask(settings=studio.model.settings(price=(1, 2)))
    assert (run.ending.why.reason, "broke off: 1." in markdown_of(run)) == ("no_results", True)


async def test_eight_tasks_work_side_by_side_and_stay_within_the_money(studio):
    tasks = [{"question": f"{QUESTION} ({n})", "queries": [f"Harwick {n}"]} for n in range(8)]
    studio.script(ResearchPlan={"tasks": tasks})
    studio.model.hold(lambda asked: asked.shape == "Selection")
    settings = studio.model.settings(price=(1000, 0), context_window=4096) | {"budgets": {"run_usd": 3}}
    asking = asyncio.create_task(studio.ask(depth="deep", allow_thin=True, settings=settings))
    await eventually(lambda: studio.model.active > 1)
    studio.model.release()
    run = await asking
    assert (run.ending.partial.reason, run.answer) == ("over_budget", TALL)
    assert 0 < run.report.usage.cost_usd <= 3


@pytest.mark.parametrize(
    ("job", "seconds"), [("ResearchPlan", 301), ("Grades", 601), ("draft", 601), ("Verdicts", 601)]
)
async def test_the_time_limit_ends_a_call_that_hangs_and_leaves_a_report(studio, clock, job, seconds):
    studio.model.hold(lambda asked: (asked.shape or "draft") == job)
    asking = asyncio.create_task(studio.ask(time_limit_seconds=600))
    await eventually(lambda: studio.asked(job))
    clock.advance(seconds=seconds)
    run = await asking
    assert (run.answer, "time limit" in str(run.ending.partial.detail)) == (TALL, True)


async def test_an_unreadable_critic_is_a_fail_that_is_retried_a_few_times(studio):
    studio.script(Grades="Looks fine to me!")
    run = await studio.ask(depth="brief")
    assert len(studio.asked("Grades")) == 2 * 3  # two tries, each with two repairs
    assert (run.answer, run.report.log.scores.coverage) == (TALL, 0)
    assert f"“{QUESTION}” could not be graded" in run.limitations


async def test_a_critic_that_recovers_leaves_no_mark(studio):
    studio.script(Grades=in_turn("?", "?", "?", sensible))
    assert (await studio.ask()).ending.partial is None


async def test_a_failed_task_is_retried_with_the_feedback_and_keeps_what_it_found(studio):
    studio.desk.publish(
        **{
            f"p{n}": (f"Pier {n}", *(f"Harwick lighthouse has lamp {n}{m}." for m in range(9)))
            for n in range(3)
        }
    )
    studio.script(Grades=for_each_task({"answered": False, "missing": "The height itself."}))
    run = await studio.ask(depth="brief")
    first, second = studio.asked("Selection")
    assert second.passages[0].text == "The height itself."
    assert not {each.text for each in first.passages} & {each.text for each in second.passages}
    assert run.report.claims
    assert "too little evidence" in run.limitations


@pytest.mark.parametrize("public", [True, False])
async def test_a_gap_is_searched_with_what_was_learned_unless_that_is_private(studio, monkeypatch, public):
    def grade(asked, _task):
        return {"answered": "Szeged" in asked.user, "queries": ["Ilse Varga born"]}

    if public:
        studio.as_if_public(monkeypatch)
    studio.desk.publish(
        tower=("Harwick lighthouse", "The designer of the Harwick lighthouse was Ilse Varga."),
        person=("Ilse Varga", "Ilse Varga was born in Szeged."),
    )
    studio.finds_by_word(Varga="person", Harwick="tower")
    studio.script(Grades=for_each_task(grade))
    run = await studio.ask("Where was the designer of the Harwick lighthouse born?")
    assert any("Varga" in query for query in studio.desk.searxng.queries) == public
    assert ("Szeged" in run.body) == public


async def test_a_claim_is_rewritten_once_and_the_report_counts_both_kinds(studio):
    def rewrites(asked):
        mended, still_wrong = (
            f"{HEIGHT} {cite(asked, TALL)}.",
            f"It was first lit in 1901 {cite(asked, LIT)}.",
        )
        return {"rewrites": [{"claim": 1, "text": mended}, {"claim": 2, "text": still_wrong}]}

    wrong = "The Harwick lighthouse is 52 metres tall {a}. It was first lit in 1899 {b}."
    studio.script(draft=drafting(wrong, a=TALL, b=LIT), Rewrites=rewrites)
    run = await studio.ask()
    assert (run.body, len(studio.asked("Rewrites"))) == (f"{HEIGHT}.", 1)
    assert [(each.text, each.why) for each in run.report.flagged] == [
        ("It was first lit in 1899.", "date_differs")
    ]
    assert "Kept: 1, of which rewritten: 1. Kept out: 1." in markdown_of(run)
    assert run.report.log.scores.citation_precision == 0.5


async def test_a_reviewers_revision_is_made_once_and_checked_again(studio):
    second = drafting(f"{HEIGHT} {{a}}. It has 7 bells {{a}}.", a=TALL)
    studio.script(draft=in_turn(sensible, second), Opinion={"verdict": "Revise", "notes": "Shorter."})
    run = await studio.ask()
    assert (run.body, run.report.review, len(studio.asked("Opinion"))) == (f"{HEIGHT}.", "revised", 1)
    assert [each.why for each in run.report.flagged] == ["number_differs"]


async def test_a_revision_that_fails_leaves_the_draft_and_is_no_pass(studio):
    studio.script(draft=in_turn(sensible, DOWN), Opinion={"verdict": "revise"})
    run = await studio.ask()
    assert (run.answer, run.report.review) == (TALL, "objected")


@pytest.mark.parametrize("while_grading", [True, False])
async def test_contradictions_are_two_different_quotes_of_the_evidence(studio, while_grading):
    other = "A survey found that the Harwick lighthouse is 38 metres tall."
    studio.desk.publish(tower=TOWER, survey=("Survey", other))
    pairs = [{"first": a, "second": b} for a, b in [(1, 2), (2, 1), (1, 1), (1, 9), (0, -1)]]
    grades = for_each_task({"answered": True}, contradictions=pairs) if while_grading else "?"
    studio.script(Grades=grades, Conflicts={"pairs": pairs})
    [pair] = (await studio.ask()).report.contradictions
    assert {pair.first.quote, pair.second.quote} == {TALL, other}
    assert bool(studio.asked("Conflicts")) != while_grading
    assert f"{pair.first.quote}\n{pair.second.quote}" in studio.asked("Opinion")[0].user


@pytest.mark.parametrize(("window", "calls"), [(16_384, 1), (4096, 2)])
async def test_tasks_share_a_call_and_their_quotes_if_the_window_has_room(studio, window, calls):
    settings = studio.model.settings(context_window=window)
    run = await studio.ask(TWO_QUESTIONS, settings=settings)

    assert (TALL in run.body, LIT in run.body, run.ending.partial) == (True, True, None)
    for job in ("Selection", "Grades"):
        assert [each.user.count(TALL) for each in studio.asked(job)] == [1] * calls


@pytest.mark.parametrize(
    "refusal", [Error("rate_limited", headers={"Retry-After": "600"}), Error("bad_key"), Error("no_credit")]
)
async def test_a_refusal_that_no_task_can_have_caused_is_not_met_again_for_each(studio, refusal):
    studio.script(Selection=refusal)
    run = await studio.ask(TWO_QUESTIONS, settings=studio.model.settings(context_window=16_384))
    assert (len(studio.asked("Selection")), TALL in run.body, LIT in run.body) == (1, True, True)


async def test_a_critic_with_little_room_sees_the_quotes_that_it_has_not_graded(studio):
    def page(n):
        filling = "as the surveyors of the harbour board noted " * 9
        return (f"Page {n}", *(f"The Harwick lighthouse has tall room {n}{m}, {filling}." for m in range(9)))

    studio.desk.publish(**{f"page{n}": page(n) for n in range(3)})
    studio.script(Grades=for_each_task({"answered": False}))
    await studio.ask(depth="brief", settings=studio.model.settings(context_window=2400))

    first, second = ({each.text for each in asked.passages} for asked in studio.asked("Grades"))
    assert len(second - first) == 6 > len(second & first)


async def test_a_null_stands_for_what_a_reply_may_leave_out(studio):
    grade = {"answered": True, "missing": None, "queries": None}
    studio.script(
        Selection=for_each_task([1], calculations=None), Grades=for_each_task(grade, contradictions=None)
    )
    run = await studio.ask()
    assert (studio.jobs, run.ending.partial) == (JOBS, None)


async def test_tasks_that_share_a_call_have_their_own_number_of_calculations(studio):
    sums = ["1874 - 41", "1874 + 41", "1874 * 41", "1874 / 41"]
    studio.script(Selection=for_each_task([1, 2], calculations=sums))
    await studio.ask(TWO_QUESTIONS, settings=studio.model.settings(context_window=16_384))
    assert sum(each.source == "calculated" for each in studio.asked("Grades")[0].passages) == 4


async def test_a_query_for_one_task_stays_inside_when_another_task_had_a_private_quote(studio, monkeypatch):
    def choose(asked, task):
        wanted = "Quarrel" if "keeper" in task else TALL
        return [int(each.id) for each in numbered(asked) if wanted in each.text]

    def grade(_asked, task):
        return {"answered": "keeper" in task, "queries": ["Harwick Quarrel"]}

    studio.as_if_public(monkeypatch)
    studio.script(Selection=for_each_task(choose), Grades=for_each_task(grade))
    scope = Scope(attachments=(Attached(name="staff.txt", file="staff"),))
    journal = await studio.journal(f"{QUESTION} Who is the keeper of the Harwick lighthouse?", scope=scope)
    await journal.keep("staff", b"The keeper of the Harwick lighthouse is Edwin Quarrel.")
    await studio.desk.finish(journal)

    assert any("Quarrel" in each.user and TALL in each.user for each in studio.asked("Grades"))
    assert not any("Quarrel" in query for query in studio.desk.searxng.queries)


async def test_a_calculated_figure_passes_only_if_what_went_into_it_is_in_the_evidence(studio):
    choose = for_each_task([1, 2], calculations=["41 - 29", "41 + 58", "77", "41 / 0"])

    def draft(asked):
        [sum_] = [each for each in asked.passages if each.source == "calculated"]
        return f"The lighthouses differ by 12 metres [{sum_.id}]."

    studio.desk.publish(tower=TOWER, oxney=("Oxney lighthouse", "The Oxney lighthouse is 29 metres tall."))
    studio.script(Selection=choose, draft=draft)
    run = await studio.ask("How much taller is the Harwick lighthouse than the Oxney lighthouse?")
    assert ("12 metres" in run.answer, len(run.report.sources)) == (True, 2)
    assert "`41 - 29 = 12`" in run.limitations


async def test_each_cell_of_a_table_has_its_own_footnote_or_says_not_found(studio):
    table = "| Lighthouse | How tall | First lit | How many bells | What colour |\n|-|-|-|-|-|\n"
    table += "| Harwick | 41 metres {a} | 1874 {b} | 7 {a} | not found |"
    studio.script(draft=drafting(f"{TALL}{{a}}\n\n{table}", a=TALL, b=LIT))
    run = await studio.ask()

    assert "| Harwick | 41 metres [1] | 1874 [2] | not found | not found |" in markdown_of(run)
    cells = lxml.html.fromstring(to_html(run.report)).xpath("//figure//td")
    assert [cell.xpath(".//q/text()") for cell in cells] == [[], [TALL], [LIT], [], []]
    assert [each.text for each in run.report.flagged] == ["Harwick, How many bells: 7"]


@pytest.mark.parametrize("script", [{"draft": "NO ANSWER"}, {"Selection": for_each_task([])}])
async def test_when_the_model_finds_no_answer_the_report_says_so_first(studio, script):
    studio.script(**script)
    run = await studio.ask()
    assert (run.report.answered, run.report.sections, run.ending.partial) == (False, (), None)
    assert "do not answer" in str(run.report.notice)
    assert len(studio.asked("draft")) == ("draft" in script)


async def test_a_question_in_another_language_is_answered_in_that_language(studio):
    arabic = "يبلغ ارتفاع منارة هارويك 41 مترًا"
    studio.script(
        ResearchPlan={"tasks": [{"question": "ما ارتفاع المنارة؟", "queries": ["Harwick lighthouse tall"]}]},
        Grades=for_each_task({"answered": True}),
        draft=drafting(f"{arabic} {{a}}.", a=TALL),
        Verdicts={"verdicts": [{"claim": 1, "verdict": "supported"}]},
    )
    run = await studio.ask("ما ارتفاع منارة هارويك؟")
    assert (run.answer, run.report.language) == (f"{arabic}.", "ar")
    await studio.ask(language="de")
    assert [each.task.splitlines()[-1] for each in studio.asked("draft")] == [
        "Write in the language of the question.",
        "Write in German.",
    ]


async def test_a_follow_up_and_a_summary_are_written_and_checked_without_a_planner(studio):
    first = await studio.ask()
    searches = len(studio.desk.searxng.queries)
    studio.script(draft=drafting("It was first lit in 1874 {a}. It was rebuilt in 1950 {a}.", a=LIT))
    follow_up = await studio.ask("When was it first lit?", follows=first.id, is_follow_up=True, depth="brief")
    summary = await studio.ask(
        "history", goal="summary", scope=Scope(links=(studio.desk.site.url("history"),))
    )
    assert follow_up.body == summary.body == "It was first lit in 1874."
    assert (len(studio.asked("ResearchPlan")), len(studio.desk.searxng.queries)) == (1, searches)


async def test_a_run_that_is_stopped_after_every_step_repeats_no_model_call(studio, db, monkeypatch):
    draft = drafting("# Height\n\nIt is 41 metres tall {a}. It has 7 bells {a}.", a=TALL)
    studio.script(
        draft=draft, Grades=Error("bad_key"), Conflicts=Error("bad_key"), Opinion={"verdict": "revise"}
    )
    expected, calls = await studio.ask(), Counter(studio.jobs)
    studio.model.requests.clear()
    shuffle, step, stops = random.Random(5), Journal.step, []

    async def step_then_die(journal, key, shape, work):
        is_new = key not in journal._done
        await asyncio.sleep(shuffle.random() / 500)
        value = await step(journal, key, shape, work)
        if is_new:
            stops.append(key)
            raise life.Superseded
        return value

    monkeypatch.setattr(Journal, "step", step_then_die)
    journal, ending = await studio.journal(settings=studio.model.settings(price=(1, 1))), None
    while ending is None:
        try:
            ending = await studio.desk.researcher(journal)
        except life.Superseded:
            await journal.close(grace_seconds=30)
            run = await db.write(
                lambda tx, run: life.claim(tx, life.release(tx, run, orderly=True), "next"), journal.run
            )
            journal = await Journal.open(db, run)

    report = Report.model_validate_json(ending.result)
    assert len(stops) > 15
    assert Counter(studio.jobs) == calls
    assert report.model_dump(exclude={"log", "usage", "sources"}) == expected.report.model_dump(
        exclude={"log", "usage", "sources"}
    )
    assert [each.workers for each in report.log.stages] == [
        each.workers for each in expected.report.log.stages
    ]


async def test_a_run_keeps_to_its_snapshot_of_the_instructions(studio):
    playbook = Playbook(name="short", text="Use few words.")
    await studio.ask(instructions=InstructionSet(roles={"writer": "Be dry."}, playbook=playbook))
    assert studio.asked("draft")[0].system.startswith("Be dry.\n\nUse few words.")
    assert "few words" not in studio.asked("Verdicts")[0].system
