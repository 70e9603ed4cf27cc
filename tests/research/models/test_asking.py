import asyncio

import pytest

from research.models import Answer, Image, Prompt
from storage import providers
from tests.fakes.models import Error, FakeAnthropic, Reply, in_turn
from tests.research.models.rig import AT_ONCE, PLAN, PROMPT, Plan, with_passages
from tests.support.waiting import eventually


async def troubles(db):
    return {each.name: each.trouble for each in await db.read(providers.all_known)}


@pytest.mark.parametrize("streams", [True, False])
async def test_an_answer_names_the_model_that_gave_it_and_is_paid_for_as_used(fake, start, streams):
    fake.streams = streams
    fake.script = Reply("المد\u2028والجزر", reasoning="Hm.", model="model-2026", usage=(1000, 100))
    rig = await start(fake.settings(price=(1, 10)))
    assert await rig.ask(prompt=with_passages(2)) == Answer(
        "المد\u2028والجزر", "fake/model-2026", shown=("p0", "p1")
    )
    assert (await rig.spent()).usd == pytest.approx(0.002)
    assert fake.requests[0].passages == with_passages(2).passages


async def test_a_stream_needs_no_last_line_and_a_reported_cost_outranks_the_price(compatible, start):
    compatible.says_done, compatible.script = False, Reply("Hello.", cost=0.25)
    rig = await start(compatible.settings(price=(1, 10)))
    assert (await rig.ask()).value == "Hello."
    assert (await rig.spent()).usd == 0.25


async def test_calls_share_a_connection(fake, start, monkeypatch):
    stream, connections = fake._stream, set()

    def noting_the_connection(request, *rest):
        connections.add(request.transport.get_extra_info("peername"))
        return stream(request, *rest)

    monkeypatch.setattr(fake, "_stream", noting_the_connection)
    rig = await start(fake.settings())
    for key in "abcde":
        await rig.ask(key=key)
    assert 0 < len(connections) < 5  # one, unless the end of a reply comes late


async def test_a_schema_gives_way_to_plainer_requests_and_what_worked_is_remembered(fake, start):
    fake.script, fake.outputs = PLAN, ["plain"]
    rig = await start(fake.settings())
    for key in ("first", "second"):
        assert (await rig.ask(Plan, key=key)).value == Plan.model_validate(PLAN)
    between = ["json_object"] if fake.kind == "openai" else []
    assert [each.output for each in fake.requests] == ["json_schema", *between, "plain", "plain"]
    assert '"query"' in fake.requests[-1].system


async def test_a_rejection_that_nothing_mends_ends_and_teaches_nothing(compatible, start):
    compatible.script = Error("bad_request", "No.")
    rig = await start(compatible.settings())
    assert ((await rig.ask(Plan)).code, len(compatible.requests)) == ("rejected", 3)
    compatible.script = PLAN
    await rig.ask(Plan, key="second")
    assert compatible.requests[-1].output == "json_schema"


@pytest.mark.parametrize(
    ("complaint", "is_mended"),
    [
        (
            "'max_tokens' is not supported. Use 'max_completion_tokens' instead.",
            lambda body: "max_tokens" not in body,
        ),
        ("max_tokens is too large: at most 4096", lambda body: body["max_tokens"] <= 4096),
        ("Unknown field stream_options", lambda body: "stream_options" not in body),
        ("You must be verified to stream this model.", lambda body: not body["stream"]),
    ],
)
async def test_a_refused_parameter_is_changed_once(compatible, start, complaint, is_mended):
    compatible.script = lambda asked: PLAN if is_mended(asked.body) else Error("bad_request", complaint)
    rig = await start(compatible.settings())
    for key in ("first", "second"):
        assert (await rig.ask(Plan, key=key)).value.tasks
    assert [each.output for each in compatible.requests] == ["json_schema"] * 3


async def test_a_wrong_value_is_sent_back_with_its_fault(fake, start):
    fake.script = in_turn({"tasks": [{"query": "tides", "weight": 9}]}, PLAN)
    assert (await (await start(fake.settings())).ask(Plan)).value.tasks[0].weight == 2
    assert "tasks.0.weight: Input should be less than or equal to 3" in fake.requests[1].task


@pytest.mark.parametrize(
    ("reply", "code", "requests"),
    [
        ("{}", "malformed", 3),
        (Reply('{"tasks": [{"query": "tides"}, {"que', "cut_off"), "cut_off", 3),
        (Reply("", "cut_off", reasoning="Hm."), "cut_off", 3),
        (Reply("No.", "refused"), "refused", 1),
        (Error("not_found"), "not_found", 1),
    ],
)
async def test_a_model_that_cannot_answer_is_given_up_on(fake, start, db, reply, code, requests):
    fake.script = reply
    assert ((await (await start(fake.settings())).ask(Plan)).code, len(fake.requests)) == (code, requests)
    assert await troubles(db) == {}


async def test_prose_that_was_cut_off_says_so(fake, start):
    fake.script = Reply("The tide", "cut_off")
    assert await (await start(fake.settings())).ask() == Answer("The tide", "fake/model", cut_off=True)


async def test_a_server_that_ignores_the_output_limit_is_cut_off(compatible, start):
    compatible.script = Reply("tide " * 9000, "hang")
    assert (await (await start(compatible.settings(context_window=2048))).ask()).cut_off


@pytest.mark.parametrize(("kind", "code"), [("bad_key", "auth_failed"), ("no_credit", "payment_required")])
async def test_a_key_or_credit_error_is_not_retried_costs_nothing_and_is_recorded(
    fake, start, db, kind, code
):
    fake.script = in_turn(Error(kind), "Hello.")
    rig = await start(fake.settings(price=(1, 1)))
    assert ((await rig.ask()).code, len(fake.requests), (await rig.spent()).usd) == (code, 1, 0)
    assert await troubles(db) == {"fake": code}
    await rig.ask(key="second")
    assert await troubles(db) == {"fake": None}


async def test_the_providers_words_are_quoted_without_the_key(fake, start):
    fake.key, fake.script = "plain-words", Error("not_found", "No such\nmodel for plain-words.")
    rig = await start(fake.settings(key_variable="FAKE_KEY"), environment={"FAKE_KEY": fake.key})
    assert str((await rig.ask()).detail).endswith("HTTP 404: No such model for [redacted].”")


async def test_a_usual_key_is_not_sent_to_a_server_that_only_has_the_usual_name(fake, start):
    values = {"endpoints": {fake.kind: fake.endpoint()}, "models": {"default": f"{fake.kind}/model"}}
    await (await start(values, environment={f"{fake.kind.upper()}_API_KEY": "plain-words"})).ask()
    assert "plain-words" not in str(fake.requests[0].headers)


@pytest.mark.parametrize("headers", [{"Retry-After": "90"}, {"retry-after-ms": "90000", "Retry-After": "0"}])
async def test_a_rate_limit_is_waited_out(compatible, start, db, clock, headers):
    asked_at = []
    script = in_turn(Error("rate_limited", headers=headers), "Hello.")
    compatible.script = lambda asked: asked_at.append(clock.monotonic()) or script(asked)
    asking = asyncio.create_task((await start(compatible.settings())).ask())
    assert await eventually(lambda: troubles(db)) == {"fake": "rate_limited"}
    await eventually(asking.done, tick=lambda: clock.advance(seconds=15))
    assert asking.result().value == "Hello."
    assert asked_at[1] - asked_at[0] >= 89.9


async def test_an_hours_rate_limit_is_not_waited_for(compatible, start):
    compatible.script = Error("rate_limited", headers={"Retry-After": "3600"})
    assert (await (await start(compatible.settings())).ask()).code == "rate_limited"


@pytest.mark.parametrize(
    ("fault", "uncertain"),
    [
        (Error("server"), 0),
        (Error("html"), 0),
        (Error("html", status=200), 1),
        (Error("server", status=200), 1),
        (Error("drop"), 1),
        (Reply("Half an ans", "drop"), 1),
        (Reply("Half an ans", Error("server")), 1),
    ],
)
async def test_a_broken_reply_is_no_answer_and_is_tried_again(fake, start, clock, fault, uncertain):
    fake.script = in_turn(fault, "Hello.")
    rig = await start(fake.settings(price=(1, 1)))
    asking = asyncio.create_task(rig.ask())
    await eventually(asking.done, tick=lambda: clock.advance(seconds=1))
    assert (asking.result().value, (await rig.spent()).uncertain) == ("Hello.", uncertain)


async def test_keep_alives_do_not_pass_for_output(fake, start):
    fake.script = Reply("Half", "hang")
    rig = await start(
        fake.settings(price=(1, 1)) | {"models": {"default": "fake/model", "silence_seconds": 0.3}}
    )
    assert (await rig.ask()).code == "timed_out"
    spent = await rig.spent()
    assert (spent.calls, spent.uncertain) == (1, 1)
    assert spent.usd > 0


async def test_output_that_keeps_coming_outlasts_the_limit_on_silence_and_counts_as_progress(
    compatible, start, clock
):
    pulses = []

    async def pulse():
        pulses.append(clock.monotonic())

    compatible.script = lambda asked: clock.advance(seconds=6) or Reply("The tide is rising.", pause=0.4)
    rig = await start(compatible.settings() | {"models": {"default": "fake/model", "silence_seconds": 2}})
    answer = await rig.models.session(rig.choice, rig.journal, pulse).ask("key", "writer", PROMPT, str)
    assert answer.value == "The tide is rising."
    assert 1 <= len(pulses) < 3


async def test_a_prompt_that_is_too_large_is_never_sent_again_unchanged(fake, start):
    fake.context_window = 1000
    rig = await start(fake.settings())
    assert (await rig.ask(prompt=with_passages(32))).shown == tuple(f"p{n}" for n in range(8))
    assert [len(each.passages) for each in fake.requests] == [32, 16, 8]
    fake.context_window = 1
    assert (await rig.ask(prompt=with_passages(1), key="second")).code == "too_large"
    assert len(fake.requests) == 4


async def test_as_many_characters_as_the_room_says_do_fit(compatible, start):
    rig = await start(compatible.settings(context_window=None))
    count = rig.session.room("writer") // 400
    assert len((await rig.ask(prompt=with_passages(count, 400), role="writer")).shown) == count > 5


async def test_fallbacks_are_tried_in_order_and_what_was_passed_over_is_told(compatible, start):
    compatible.script = Error("server", headers=AT_ONCE)
    async with FakeAnthropic(lambda asked: "Hello." if asked.model == "c" else Error("no_credit")) as spare:
        endpoints = {"fake": compatible.endpoint(), "spare": spare.endpoint()}
        rig = await start(
            {"endpoints": endpoints, "models": {"default": "fake/a", "fallback": "spare/b, spare/c"}}
        )
        answer = await rig.ask()
    assert (answer.model, len(compatible.requests)) == ("spare/c", 3)
    assert [each.code for each in answer.passed_over] == ["unavailable", "payment_required"]


async def test_an_image_goes_only_to_a_model_that_sees(fake, start):
    prompt = Prompt("You read.", "What is this?", images=[Image("image/png", b"\x89PNG")])
    assert (await (await start(fake.settings())).ask(prompt=prompt)).code == "no_vision"
    await (await start(fake.settings(sees_images=True))).ask(prompt=prompt)
    assert [each.images for each in fake.requests] == [[("image/png", b"\x89PNG")]]


async def test_a_role_without_a_model_calls_nobody(compatible, start):
    rig = await start(compatible.settings() | {"models": {"writer": "fake/model"}})
    assert ((await rig.ask()).code, rig.session.room("planner"), compatible.requests) == ("no_model", 0, [])


async def test_a_run_does_not_reach_an_endpoint_that_was_moved_since(compatible, start):
    earlier = await start(compatible.settings())
    now = await start(compatible.settings(base_url=f"{compatible.origin}/other"))
    failed = await now.models.session(earlier.choice, now.journal).ask("key", "writer", PROMPT, str)
    assert (failed.code, compatible.requests) == ("endpoint_changed", [])
