"""Whether a question asks for personal medical, legal or financial advice, judged by its words."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

import regex

Field = Literal["medical", "legal", "financial"]


def advice_asked(question: str) -> Field | None:
    personal, fields = _patterns()
    if not personal.search(question):
        return None
    return next((field for field, pattern in fields.items() if pattern.search(question)), None)


@cache
def _patterns() -> tuple[regex.Pattern[str], dict[Field, regex.Pattern[str]]]:
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return _any_of(written["personal"]), {name: _any_of(each) for name, each in written["fields"].items()}


def _any_of(patterns: list[str]) -> regex.Pattern[str]:
    return regex.compile("|".join(patterns), regex.IGNORECASE)
