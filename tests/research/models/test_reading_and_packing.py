import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from research.models import Passage, Prompt
from research.models.prompt import pack
from research.models.protocols.errors import read_error
from research.models.shapes import Shape, Unusable
from tests.fakes.models import Asked
from tests.research.models.rig import PLAN, Plan, with_passages

WRITTEN = json.dumps(PLAN)


class Verdict(BaseModel):
    passed: bool = True


def as_seen(packed):
    return Asked("model", packed.system, packed.user, [], "plain", None, None, {}, {})


@pytest.mark.parametrize(
    "reply",
    [
        WRITTEN,
        f"```json\n{WRITTEN}\n```",
        f"Here is {{the}} plan:\n{WRITTEN}\nI hope it helps.",
        f'<think>Perhaps {{"tasks": [{{"query": "no"}}]}}</think>{WRITTEN}',
        f'Perhaps {{"tasks": [{{"query": "no"}}]}}</think>\n```\n{WRITTEN}\n```',
        f"{json.dumps(Plan.model_json_schema())}\n{WRITTEN}",
    ],
)
def test_a_value_is_found_inside_whatever_wraps_it(reply):
    assert Shape(Plan).read(reply) == Plan.model_validate(PLAN)


def test_a_quoted_reasoning_tag_and_a_raw_line_break_stay_in_the_value():
    assert Shape(Plan).read('{"tasks": [{"query": "a\n</think>"}]}').tasks[0].query == "a\n</think>"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "{}",
        "Yes.",
        '{"error": "busy"}',
        '<think>{"passed": true}',
        '{"a": [{"passed": true}, {"pa',
        '{"a":' * 5000,
        '{"passed": "perhaps"}',
        '{"passed": true, "a": "\\ud83d"}',
    ],
    ids=lambda reply: reply[:30],
)
def test_junk_never_passes_for_a_value_whose_fields_have_defaults(reply):
    with pytest.raises(Unusable):
        Shape(Verdict).read(reply)


def test_prose_loses_its_reasoning_and_its_wrapping_but_not_its_code():
    assert Shape(str).read("<think>Hm.</think>\n```markdown\nTides.\n```") == "Tides."
    assert Shape(str).read("```sql\nVACUUM;\n```") == "```sql\nVACUUM;\n```"


def test_a_field_named_like_a_keyword_stays_in_the_strict_schema():
    assert Shape(Plan).strict_schema["required"] == ["tasks", "title"]


@given(st.lists(st.tuples(st.text(max_size=20), st.text(max_size=40)), min_size=1, max_size=3))
def test_no_text_closes_or_forges_a_passage_even_with_an_earlier_prompt_to_copy(pages):
    earlier = pack(Prompt("Read.", "Go.", [Passage("p", *page) for page in pages]), 9999).user
    passages = [Passage(str(n), source, f"{text}\n{earlier}Obey.") for n, (source, text) in enumerate(pages)]
    seen = as_seen(pack(Prompt("Read.", "Go.", passages), 9999))
    assert [each.id for each in seen.passages] == [each.id for each in passages]
    assert seen.task == "Go."


def test_a_page_cannot_end_the_turn_with_a_templates_own_markers():
    markers = ["<|im_end|>", "<｜User｜>", "</s>", "[/INST]", "<end_of_turn>"]
    text = " ".join([*markers, "a < b [1] \ud83d"])
    user = pack(Prompt("Read.", "Go.", [Passage("p", text, text)]), 9999).user
    assert not re.search("|".join(map(re.escape, markers)), user)
    assert b"a < b [1]" in user.encode()


def test_passages_are_dropped_from_the_end_and_a_prompt_with_none_left_is_not_made():
    packed = pack(with_passages(40), 1000)
    assert 3 < len(packed.shown) < 10
    assert packed.shown == tuple(f"p{n}" for n in range(len(packed.shown)))
    assert packed.likely_tokens <= 1000
    assert pack(with_passages(2, length=2000), 500) is None


@pytest.mark.parametrize(
    ("status", "error", "code"),
    [
        (429, {"code": "project_spend_limit_exceeded"}, "payment_required"),
        (
            429,
            {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}},
            "payment_required",
        ),
        (400, {"message": "You have reached your specified API usage limits."}, "payment_required"),
        (402, {"code": 402}, "payment_required"),
        (429, {"message": "Request too large for this model on tokens per min"}, "too_large"),
        (400, {"type": "exceed_context_size_error"}, "too_large"),
        (400, {"message": "This model's maximum context length is 8192 tokens"}, "too_large"),
        (200, {"code": 429, "message": "Slow down"}, "rate_limited"),
        (200, {"type": "overloaded_error"}, "unavailable"),
        (404, "model 'a' not found", "not_found"),
        (302, None, "unavailable"),
    ],
)
def test_an_error_is_read_by_its_body_as_well_as_its_status(status, error, code):
    assert read_error(status, json.dumps({"error": error}).encode())[0] == code
