import json
from base64 import b64decode

import pytest

from acquisition.fetching.robots.rules import Rules
from tests.support.shared_data import shared


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("\ufeffUser-agent: *\nDisallow: /", False),
        ("User-agent: *\rDisallow: /\r", False),
        ("user-agent: FOOTNOTESBOT/1.0 # us\r\nDisallow: /", False),
        ("User-agent: Foot\nDisallow: /", True),
        ("User-agent: Foot\nAllow: /\nUser-agent: *\nDisallow: /", False),
        ("User-agent: FootnotesBot-News\nDisallow: /", True),
        ("User-agent: *\nDisallow: /\nUser-agent: FootnotesBot\nDisallow:", True),
        ("User-agent: FootnotesBot\nAllow: /x\nUser-agent: a\nUser-agent: FootnotesBot\nDisallow: /", False),
        ("User-agent: *\nDisallow: /docs\nAllow: /*.html$", True),
        ("<!doctype html><p>Welcome</p>", True),
    ],
)
def test_only_the_groups_that_name_the_bot_in_full_apply(text, allowed):
    assert Rules(text.encode(), "FootnotesBot").allow("https://example.org/docs/a.html") is allowed


@pytest.mark.parametrize(
    ("stated", "seconds"), [("2.5", 2.5), ("86400", 60), ("-1", 0), ("nan", 0), ("soon", 0)]
)
def test_a_delay_is_capped_and_nonsense_is_none(stated, seconds):
    assert Rules(f"User-agent: *\nCrawl-delay: {stated}".encode(), "FootnotesBot").delay == seconds


def test_the_standard_cases_of_the_public_suite_pass():
    cases = map(json.loads, shared("data/web/robots_cases.jsonl").read_text().splitlines())
    verdicts = {
        case["id"]: Rules(b64decode(case["robots_b64"]), case["agent"]).allow(case["url"]) == case["allowed"]
        for case in cases
        if case["standard"]
    }

    assert len(verdicts) == 154
    assert [name for name, right in verdicts.items() if not right] == []
