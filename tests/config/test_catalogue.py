import ast
import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from config.phrases import CATALOGUE, LANGUAGES, Phrase, entries, say

ROOT = Path(__file__).parents[2]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
AREAS = sorted({path.stem for path in CATALOGUE.glob("*/*.toml")})
ENGLISH = {f"{area}.{name}": entry for area in AREAS for name, entry in entries("en", area).items()}


def wordings(entry):
    return [entry] if isinstance(entry, str) else list(entry.values())


def placeholders(entry):
    return {name for wording in wordings(entry) for _, name, _, _ in Formatter().parse(wording) if name}


def say_calls():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "say":
                yield f"{path.relative_to(ROOT)}:{node.lineno}", node


@pytest.mark.parametrize("area", AREAS)
@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_language_words_every_message_with_the_same_values(language, area):
    english, other = entries("en", area), entries(language, area)
    assert other.keys() == english.keys()
    for name in english:
        assert placeholders(other[name]) - {"count"} == placeholders(english[name]) - {"count"}, name
        for entry in (english[name], other[name]):
            assert isinstance(entry, str) or "other" in entry, name
            assert all(wording.count("`") % 2 == 0 for wording in wordings(entry)), name


def test_every_phrase_in_the_code_has_a_wording_and_all_its_values():
    faults = []
    for place, call in say_calls():
        key, given = call.args[0], {keyword.arg for keyword in call.keywords}
        if isinstance(key, ast.JoinedStr):
            pattern = "".join(re.escape(p.value) if isinstance(p, ast.Constant) else ".+" for p in key.values)
            if not any(re.fullmatch(pattern, known) for known in ENGLISH):
                faults.append(f"{place}: nothing like {pattern}")
        elif isinstance(key, ast.Constant):
            if key.value not in ENGLISH:
                faults.append(f"{place}: no {key.value}")
            elif None not in given and (missing := placeholders(ENGLISH[key.value]) - given):
                faults.append(f"{place}: lacks {missing}")
    assert faults == []


def test_a_value_is_never_markup_or_a_template():
    pieces = list(say("common.did_you_mean", name="`{x}`").pieces())
    assert pieces == [("Did you mean ", False), ("`{x}`", True), ("?", False)]


def test_a_stored_phrase_whose_entry_is_gone_still_renders():
    assert Phrase("gone.entry", {"run": "r_1"}).render("ar") == "gone.entry r_1"
