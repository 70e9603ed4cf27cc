"""The one typed request for research or a swarm, whichever door it came through."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from config.durations import whole_seconds_in
from config.errors import Invalid
from config.phrases import say
from config.settings.search import provider_name
from config.settings.section import Many
from gateway.inquiry.comparing import comparison_in
from gateway.runs.presenter import OTHER_NAMES, FileFormat
from gateway.runs.request import Line, Name, Request, also, lowered
from research.question import checked_question
from research.spec import Depth
from research.swarm.spec import FEWEST_WORKERS, MOST_WORKERS, SwarmSpec

DEPTH_WORDS: dict[str, Depth] = {
    "brief": "brief",
    "fast": "brief",
    "quick": "brief",
    "balanced": "balanced",
    "deep": "deep",
    "comprehensive": "deep",
}


def _depth(value: object) -> object:
    return DEPTH_WORDS.get(str(lowered(value)), value)


def _format(value: object) -> object:
    if not isinstance(value, str):
        return value
    name = value.strip().lower().removeprefix(".")
    return OTHER_NAMES.get(name, name)


def _seconds(value: object) -> object:
    return whole_seconds_in(value) if isinstance(value, str) else value


def _dollars(value: object) -> object:
    """`$0.50`, `0.5usd` and `0,50` are all half a dollar."""
    if not isinstance(value, str):
        return value
    return re.sub(r",(?=\d\d?$)", ".", value.lower().strip("$ ").removesuffix("usd"))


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


def _category(typed: str) -> str:
    if not re.fullmatch(r"[a-z-]{2,20}(\.[a-z-]{2,20})?", typed, re.IGNORECASE):
        raise Invalid(say("request.bad_category", typed=typed[:40]))
    return typed


_Seconds = Annotated[Annotated[int, Field(ge=0, le=86_400)], BeforeValidator(_seconds)]
_Dollars = Annotated[Annotated[float, Field(ge=0, le=100_000)], BeforeValidator(_dollars)]


class ResearchRequest(Request):
    kind: Literal["research", "swarm"] = "research"
    question: Annotated[str, AfterValidator(checked_question)]
    depth: Annotated[Depth, BeforeValidator(_depth)] = "balanced"
    workers: int | None = Field(None, ge=FEWEST_WORKERS, le=MOST_WORKERS)
    library: Name | None = also("library", "in")
    files: Many[Line] = Field((), max_length=100)
    site: Annotated[str, AfterValidator(_domain)] | None = None
    provider: Annotated[str, AfterValidator(provider_name)] | None = None
    web: bool | None = None
    offline: bool = False
    max_sources: int | None = also("max_sources", "sources", ge=1, le=200)
    max_rounds: int | None = also("max_rounds", "rounds", ge=0, le=20)
    time_limit: _Seconds | None = also("time_limit", "time")
    budget: _Dollars | None = None
    allow_thin: bool | None = also("allow_thin", "thin")
    language: Annotated[str, AfterValidator(_language)] | None = also("language", "lang")
    format: Annotated[FileFormat, BeforeValidator(_format)] = "html"
    topic_seeds: Many[Line] = Field((), max_length=20)
    outline: Many[Line] = Field((), max_length=20)
    plan_gate: bool | None = also("plan_gate", "plan")
    review_gate: bool = also("review_gate", "review", default=False)
    model: Line | None = None
    mode: Annotated[Literal["research", "arxiv", "novel"], BeforeValidator(lowered)] = "research"
    story: Annotated[Literal["fiction", "nonfiction"], BeforeValidator(lowered)] | None = None
    category: Annotated[str, AfterValidator(_category)] | None = None
    playbook: Line | None = None

    @property
    def swarm(self) -> SwarmSpec | None:
        if self.kind != "swarm":
            return None
        items, points = comparison_in(self.question)
        return SwarmSpec(workers=self.workers, items=items, points=points)

    @model_validator(mode="after")
    def _options_fit_together(self) -> Self:
        for option, is_set, needs, has in (
            ("workers", self.workers, "/swarm", self.swarm),
            ("story", self.story, "mode:novel", self.mode == "novel"),
            ("category", self.category, "mode:arxiv", self.mode == "arxiv"),
        ):
            if is_set and not has:
                raise Invalid(say("request.needs_option", option=option, needs=needs))
        return self
