import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from config.errors import Invalid
from config.settings import Settings
from research.models import ModelChoice, choose, model_names
from research.models.listings import reach_of
from storage.spending.model import Cap

ENDPOINTS = {
    "local": {"base_url": "http://127.0.0.1:11434/v1"},
    "office": {"base_url": "http://10.0.0.7:8000/v1", "sees_images": True},
    "hosted": {"base_url": "https://models.example/v1"},
}


def settings(models=None, **sections):
    models = {"default": "local/qwen3"} if models is None else models
    return Settings.model_validate({"endpoints": ENDPOINTS, "models": models, **sections})


def names(choice, role):
    return [each.name for each in choice.candidates(role)]


def test_no_model_is_chosen_when_none_is_set_or_none_is_wanted():
    assert choose(Settings()) is None
    assert choose(settings({})) is None
    assert choose(settings(), run_model="None", channel_model="local/a") is None
    assert choose(settings(), channel_model="none") is None


def test_the_run_outranks_the_channel_the_role_and_the_default_and_fallbacks_follow():
    given = settings({"default": "local/a", "writer": "local/b", "fallback": ["office/c", "local/a"]})
    assert names(choose(given), "critic") == ["local/a", "office/c"]
    assert names(choose(given), "writer") == ["local/b", "office/c", "local/a"]
    assert names(choose(given, channel_model="local/d"), "writer")[0] == "local/d"
    assert names(choose(given, channel_model="none", run_model="local/e"), "writer")[0] == "local/e"


def test_a_role_can_have_a_model_while_the_others_have_none():
    choice = choose(settings({"verifier": "local/a"}))
    assert list(choice.roles) == ["verifier"]
    assert choice.estimate_usd("writer", 1000, 1000) == 0


@pytest.mark.parametrize("typed", ["office/Org/Big", " OFFICE/org/big ", "org/big"])
def test_a_configured_model_is_found_as_people_type_it(typed):
    given = settings({"default": "local/qwen3", "writer": "office/Org/Big"})
    assert names(choose(given, run_model=typed), "critic") == ["office/Org/Big"]
    assert model_names(given) == ["local/qwen3", "office/Org/Big", "none"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"run_model": "qwen"}, "Did you mean `local/qwen3`?"),
        ({"run_model": "locl/qwen3"}, "Did you mean `local`?"),
        ({"run_model": "local/"}, "There is no model"),
        ({"run_model": "openai/gpt-5"}, "There is no endpoint `openai`"),
        ({"budget_usd": 2.01}, "only an admin"),
        ({"budget_usd": float("nan"), "may_raise": True}, "zero or more"),
        ({"budget_usd": -1}, "zero or more"),
        ({"run_model": "office/a", "offline": True}, "`office/a`, which is not on this machine"),
    ],
)
def test_a_run_that_cannot_start_as_asked_is_told_why(options, expected):
    with pytest.raises(Invalid, match=re.escape(expected)):
        choose(settings(), **options)


def test_offline_holds_for_fallbacks_too():
    assert choose(settings(), offline=True).remote_endpoints == ()
    given = settings({"default": "local/a", "fallback": "office/b"})
    assert (choose(given).remote_endpoints, choose(given).sees_images) == (("office",), True)
    with pytest.raises(Invalid, match="office/b"):
        choose(given, offline=True)


def test_the_line_offered_for_an_unknown_price_mends_it():
    with pytest.raises(Invalid) as refusal:
        choose(settings(), run_model="hosted/big-1.5")
    prices = tomllib.loads(refusal.value.phrase.values["line"])
    choice = choose(settings(prices=prices), run_model="hosted/big-1.5")
    assert choice.estimate_usd("writer", 1_000_000, 500_000) == 3


def test_an_unknown_price_is_allowed_only_while_no_money_cap_applies():
    given = settings({"default": "hosted/big"}, budgets={"money_caps": False})
    choice = choose(given)
    assert {cap.measure for cap in choice.caps} == {"calls", "tokens"}
    assert choice.estimate_usd("writer", 1, 1) is None
    assert not choice.candidates("writer")[0].is_free
    with pytest.raises(Invalid, match="unknown"):
        choose(given, budget_usd=1)


def test_anyone_may_lower_a_budget_and_an_admin_may_raise_it():
    assert Cap("usd", "run", 0) in choose(settings(), budget_usd=0).caps
    assert {Cap("usd", "run", 5), Cap("usd", "day", 50)} <= set(
        choose(settings(), budget_usd=5, may_raise=True).caps
    )


def test_a_listed_model_brings_its_price_and_window_and_a_longer_window_its_dearer_rate():
    def candidate(**endpoint):
        values = {"endpoints": {"anthropic": endpoint}, "models": {"default": "anthropic/claude-sonnet-4-5"}}
        return choose(Settings.model_validate(values)).candidates("writer")[0]

    assert (candidate().price.input, candidate().context_window) == (3, 128_000)
    assert candidate(context_window=500_000).price.input == 6


@pytest.mark.parametrize(
    ("host", "reach"),
    [
        ("localhost", "machine"),
        ("[::1]:80", "machine"),
        ("192.168.1.4", "network"),
        ("ollama", "network"),
        ("gpu.internal", "network"),
        ("localhost.example", "internet"),
        ("8.8.8.8", "internet"),
        ("134744072", "internet"),
    ],
)
def test_an_address_says_how_far_text_would_travel(host, reach):
    assert reach_of(f"http://{host}/v1") == reach


def test_a_choice_survives_being_stored():
    choice = choose(settings())
    assert ModelChoice.model_validate_json(choice.model_dump_json()) == choice
    [candidate] = choice.candidates("writer")
    assert (candidate.is_free, candidate.context_window) == (True, 4096)


def test_choosing_needs_neither_the_price_table_nor_the_database():
    code = "import sys, research.models; print({'genai_prices', 'httpx', 'sqlalchemy'} & set(sys.modules))"
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).strip() == "set()"
