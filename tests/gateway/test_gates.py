"""Gates, interruptions and budgets, through the doors, with a model."""

import json

import aiohttp
import pytest

from storage.runs import queries
from storage.runs.model import Status
from storage.runs.tables import runs
from tests.fakes.models import FakeOpenAI
from tests.fakes.models.sensible import job_of, sensible
from tests.fakes.searxng import Searxng, result
from tests.gateway.talking import ANSWER, QUESTION, files, next_result, pressed, results, run_id, told
from tests.support.gateway import ADMIN_TOKEN, as_a_process, environment, footnotes, in_process
from tests.support.waiting import eventually


@pytest.fixture
async def model(stack):
    return await stack.enter_async_context(FakeOpenAI(sensible))


@pytest.fixture
async def searxng(stack, site):
    searxng = await stack.enter_async_context(Searxng(site))
    searxng.results = lambda query: [result(site.url("/tarn"), "The Tarn lighthouse", query)]
    return searxng


@pytest.fixture
def paid(tmp_path, model, searxng):
    """The options of a gateway whose model has a price."""
    (tmp_path / "footnotes.toml").write_text(
        f"""
        research.allow_thin = true
        models.default = "fake/model"
        endpoints.fake = {{ base_url = "{model.endpoint()["base_url"]}", context_window = 32000 }}
        prices."fake/model" = {{ input = 1, output = 2 }}
        """
    )
    return {"searxng": searxng}


async def with_button(chat, label, number=1):
    def found():
        return [m for m in chat.messages() if any(button.label == label for button in m.buttons)][
            number - 1 :
        ]

    return (await eventually(found))[0]


async def test_a_deep_plan_waits_through_a_restart_and_nothing_is_searched_before_start(
    tmp_path, clock, chat, paid, searxng
):
    async with in_process(tmp_path, clock, chat, **paid):
        await chat.command(f"/research deep {QUESTION}")
        plan = await with_button(chat, "Start")
    assert [button.label for button in plan.buttons] == ["Start", "Edit", "Cancel"]
    assert (plan.mentions, "$" in plan.text, searxng.queries) == ((chat.member.user,), True, [])
    await eventually(lambda: not chat.connected)

    async with in_process(tmp_path, clock, chat, **paid):
        assert "Only the person who asked" in (await pressed(chat, "Start", plan, user=chat.person(1))).text
        answer = await next_result(chat, chat.press("Start", plan))
        assert "waits for no decision" in (await pressed(chat, "Start", plan)).text
    assert ANSWER in answer.text


async def test_an_edited_plan_is_shown_again_and_the_old_button_starts_nothing(start, chat, paid, model):
    await start(chat, **paid)
    await chat.command(f"/research deep {QUESTION}")
    first, note = await with_button(chat, "Start"), "Also find out who kept the lamp."

    if chat.has_forms:
        await chat.answer(await chat.press("Edit", first), note)
    else:
        await chat.say(note, replying_to=first)

    second = await with_button(chat, "Start", 2)
    assert note in model.requests[-1].task + "".join(each.text for each in model.requests[-1].passages)
    assert "earlier version" in (await pressed(chat, "Start", first)).text
    await next_result(chat, chat.say("Go ahead.", replying_to=second, mention=True))


async def test_a_gate_reminds_once_and_expires(start, slack, paid, clock):
    gateway = await start(slack, **paid)
    await slack.command(f"/research deep {QUESTION}")
    plan = await with_button(slack, "Start")

    for _ in range(2):
        clock.advance(days=2)
        await gateway.monitor.check()
    clock.advance(days=3)
    await gateway.monitor.check()

    await slack.message_with("Nobody decided within 7 days", slack.public)
    assert sum("still waits" in message.text for message in slack.messages(slack.public)) == 1
    assert "it is cancelled" in (await pressed(slack, "Start", plan)).text


async def test_approving_a_report_takes_a_second_person_and_calls_no_model(start, slack, paid, model):
    await start(slack, **paid, FOOTNOTES_RUNS__SECOND_REVIEWER="true")
    await slack.command(f"/research brief {QUESTION} review:on")
    draft = await with_button(slack, "Approve")
    calls = len(model.requests)
    assert ANSWER in draft.text
    assert (await eventually(lambda: files(slack)))[0].name.startswith("draft-")

    assert "other than its asker" in (await pressed(slack, "Approve", draft)).text
    answer = await next_result(slack, slack.command(f"/footnotes approve {run_id(draft)}", user=slack.admin))

    assert (ANSWER in answer.text, len(model.requests)) == (True, calls)


async def test_a_rejected_report_is_never_published(start, slack, paid):
    gateway = await start(slack, **paid)
    await slack.command(f"/research brief {QUESTION} review:on")
    await slack.press("Reject", await with_button(slack, "Reject"))

    await slack.message_with("nothing was published")
    [run] = await gateway.app.database.read(queries.oldest)
    assert (run.status, run.reason, run.summary, results(slack)) == ("cancelled", "rejected", None, [])


async def test_only_an_admin_can_raise_the_budget(start, slack, paid):
    await start(slack, **paid)
    assert "admin" in (await told(slack, f"/research {QUESTION} budget:$5")).text
    assert (
        "Research, balanced" in (await told(slack, f"/research {QUESTION} budget:$5", user=slack.admin)).text
    )


@pytest.mark.parametrize("depth", ["brief", pytest.param("deep", marks=pytest.mark.thorough)])
async def test_an_earlier_report_is_offered_before_anything_is_spent(
    start, slack, paid, searxng, model, depth
):
    await start(slack, **paid)
    first = await next_result(slack, slack.command(f"/research {depth} {QUESTION} plan:off"))
    searched, asked = len(searxng.queries), len(model.requests)

    await slack.command(f"/research {depth} {QUESTION.lower()}")

    gate = await with_button(slack, "Start")
    assert f"/footnotes show {run_id(first)}" in gate.text
    assert (len(searxng.queries), len(model.requests)) == (searched, asked)
    if depth == "deep":  # the model's own plan must be approved too
        await slack.press("Start", gate)
        gate = await with_button(slack, "Start", 2)
        assert ("It was asked." in gate.text, len(searxng.queries)) == (True, searched)
    assert ANSWER in (await next_result(slack, slack.press("Start", gate))).text
    assert job_of(model.requests[asked]) == "ResearchPlan"


async def test_a_plan_is_edited_and_approved_through_the_api(start, stack, paid):
    gateway = await start(**paid)
    headers = {"Authorization": f"Bearer {ADMIN_TOKEN}"}
    api = await stack.enter_async_context(aiohttp.ClientSession(f"{gateway.url}/api/v1/", headers=headers))
    path = (
        "runs/"
        + (await (await api.post("runs", json={"question": QUESTION, "plan_gate": True})).json())["id"]
    )

    async def stopped():
        run = await (await api.get(path)).json()
        return None if run["status"] in ("queued", "running") else run

    first = (await eventually(stopped))["gate"]
    assert (first["kind"], first["estimated_usd"] > 0, bool(first["tasks"][0]["queries"])) == (
        "plan",
        True,
        True,
    )
    assert (await api.post(f"{path}/approve", json={"verdict": "revise"})).status == 422
    assert (
        await api.post(f"{path}/approve", json={"verdict": "revise", "note": "Add the keepers."})
    ).status == 202
    await eventually(stopped)
    assert (await api.post(f"{path}/approve", json={"gate": first["key"]})).status == 409
    assert (await api.post(f"{path}/approve")).status == 202

    done = await eventually(stopped)
    assert (done["status"], done["usage"]["cost_usd"] > 0) == ("completed", True)


async def test_the_command_line_exits_3_at_a_gate_and_yes_skips_only_the_plan(tmp_path, paid):
    variables = environment(tmp_path, **paid)
    asked = await footnotes(
        tmp_path, variables, "research", QUESTION, "--depth", "deep", "--yes", "--review", "--json"
    )
    run = json.loads(asked.out)
    assert (asked.status, run["status"], run["gate"]["kind"]) == (3, "waiting", "review")

    approved = await footnotes(tmp_path, variables, "runs", "approve", run["id"])

    assert (approved.status, ANSWER in approved.out) == (0, True)


@pytest.mark.thorough
async def test_killed_during_a_paid_call_a_run_pays_again_only_at_a_persons_word(
    tmp_path, clock, slack, paid, model
):
    def jobs():
        return [job_of(each) for each in model.requests]

    model.hold(lambda asked: job_of(asked) == "draft")
    async with as_a_process(tmp_path, environment(tmp_path, slack, **paid)):
        await slack.until_connected()
        await slack.command(f"/research brief {QUESTION}")
        await eventually(lambda: "draft" in jobs())
    before = jobs()
    model.release()

    async with in_process(tmp_path, clock, slack, **paid, FOOTNOTES_ACQUISITION__ROBOTS="false"):
        notice = await with_button(slack, "Resume")
        assert "writer" in notice.text
        assert "cannot be resumed" in (await pressed(slack, "Resume", notice)).text
    assert jobs() == before
    await eventually(lambda: not slack.connected)

    async with in_process(tmp_path, clock, slack, **paid):
        answer = await next_result(slack, slack.press("Resume", notice))
    assert ANSWER in answer.text
    assert [job for job in jobs()[len(before) :] if job in before] == ["draft"]


async def test_a_run_goes_on_only_while_its_library_is_open_to_it(tmp_path, start, slack):
    async def library(*words):
        assert (await footnotes(tmp_path, environment(tmp_path), "library", *words)).status == 0

    (tmp_path / "tarn.txt").write_text(f"The Tarn lighthouse is {ANSWER}.")
    await library("add", "coast", "tarn.txt")
    app = (await start(slack)).app
    await slack.command(f"/research brief {QUESTION} in:coast plan:on")
    plan = await with_button(slack, "Start")
    await library("set", "coast", "--channels", str(slack.private))
    assert "has been restricted" in (await pressed(slack, "Start", plan)).text

    await app.database.write(lambda tx: tx.execute(runs.update().values(status=Status.INTERRUPTED)))
    assert "has been restricted" in (await told(slack, "/footnotes resume")).text
    await library("set", "coast", "--channels", "everyone")
    assert "Resuming" in (await told(slack, "/footnotes resume")).text
