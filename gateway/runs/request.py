"""The one typed request for research, whichever door it came through."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from config.errors import Invalid
from config.phrases import say
from config.settings.search import ProviderName
from config.settings.section import Many
from config.validation import as_invalid
from research.question import checked_question
from research.spec import Depth

DEPTH_WORDS: dict[str, Depth] = {
    "brief": "brief",
    "fast": "brief",
    "quick": "brief",
    "balanced": "balanced",
    "deep": "deep",
    "comprehensive": "deep",
}
_UNIT_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}

FileFormat = Literal["html", "md", "json"]


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _depth(value: object) -> object:
    return DEPTH_WORDS.get(str(_lowered(value)), value)


def _format(value: object) -> object:
    return "md" if _lowered(value) == "markdown" else _lowered(value)


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    if not re.fullmatch(
        r"(\d{1,6} ?(?:h|hours?|m|mins?|minutes?|s|secs?|seconds?) ?)+|\d{1,6}", value.lower()
    ):
        raise Invalid(say("request.bad_time", typed=value[:40]))
    return sum(int(n) * _UNIT_SECONDS[unit] for n, unit in re.findall(r"(\d+) ?([hms]?)", value.lower()))


def _domain(typed: str) -> str:
    try:
        host = urlsplit(typed if "://" in typed else f"//{typed}").hostname
    except ValueError:
        host = None
    if not host or not re.fullmatch(r"[\w.:-]{1,253}", host):
        raise Invalid(say("request.bad_site", typed=typed[:40]))
    return host


def _language(typed: str) -> str:
    from babel import localedata  # slow to import, and few requests name a language

    code = re.split("[-_]", typed.lower())[0]
    if not (code.isalpha() and localedata.exists(code)):
        raise Invalid(say("request.bad_language", typed=typed[:40]))
    return code


def _needs_a_model(value: object) -> object:
    if value:
        raise Invalid(say("request.needs_a_model"))
    return value


def _also(*names: str, **limits: Any) -> Any:
    """An optional field that is also known by its name in chat."""
    return Field(None, validation_alias=AliasChoices(*names), **limits)


_Line = Annotated[str, Field(min_length=1, max_length=200)]
_ModelSwitch = Annotated[bool | None, AfterValidator(_needs_a_model)]
_ModelChoice = Annotated[str | None, AfterValidator(_needs_a_model)]


class ResearchRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    kind: Literal["research"] = "research"
    question: Annotated[str, AfterValidator(checked_question)]
    depth: Annotated[Depth, BeforeValidator(_depth)] = "balanced"
    library: Annotated[_Line | None, BeforeValidator(_lowered)] = _also("library", "in")
    files: Many[_Line] = Field((), max_length=100)
    site: Annotated[str, AfterValidator(_domain)] | None = None
    provider: Annotated[ProviderName | None, BeforeValidator(_lowered)] = None
    web: bool | None = None
    offline: bool = False
    max_sources: int | None = _also("max_sources", "sources", ge=1, le=200)
    max_rounds: int | None = _also("max_rounds", "rounds", ge=0, le=20)
    time_limit: Annotated[Annotated[int, Field(ge=0, le=86_400)] | None, BeforeValidator(_seconds)] = _also(
        "time_limit", "time"
    )
    allow_thin: bool | None = _also("allow_thin", "thin")
    language: Annotated[str, AfterValidator(_language)] | None = _also("language", "lang")
    format: Annotated[FileFormat, BeforeValidator(_format)] = "html"
    topic_seeds: Many[_Line] = Field((), max_length=20)
    outline: Many[_Line] = Field((), max_length=20)
    plan_gate: _ModelSwitch = _also("plan_gate", "plan")
    review_gate: _ModelSwitch = _also("review_gate", "review")
    budget: _ModelChoice = None
    model: _ModelChoice = None
    mode: _ModelChoice = None
    story: _ModelChoice = None
    category: _ModelChoice = None
    playbook: _ModelChoice = None

    @classmethod
    def read(cls, values: Mapping[str, object]) -> "ResearchRequest":
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise as_invalid(error, cls) from None
