"""Where models are served, which one does what, and what they may cost. See docs/models.md."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, ValidationInfo, field_validator
from pydantic_core import InitErrorDetails

from config.errors import Invalid
from config.phrases import Phrase, say
from config.secrets import Secrets
from config.settings.section import Many, Section, WebAddress
from config.spelling import nearest, suggestion

Role = Literal["planner", "executor", "critic", "writer", "verifier", "reviewer"]
ROLES: tuple[Role, ...] = get_args(Role)
EndpointKind = Literal["openai", "anthropic"]

USUAL_ENDPOINTS: Mapping[str, Mapping[str, object]] = {
    "openai": {"base_url": "https://api.openai.com/v1", "sees_images": True},
    "anthropic": {"base_url": "https://api.anthropic.com/v1", "sees_images": True, "kind": "anthropic"},
    "openrouter": {"base_url": "https://openrouter.ai/api/v1"},
}


def usual_provider(base_url: str) -> str | None:
    """The well-known provider whose own server this is."""
    origin = urlsplit(base_url.lower())[:2]
    found = (
        name for name, usual in USUAL_ENDPOINTS.items() if urlsplit(str(usual["base_url"]))[:2] == origin
    )
    return next(found, None)


def _usual_key(base_url: str) -> str | None:
    provider = usual_provider(base_url)
    return provider and f"{provider.upper()}_API_KEY"


def _base_url(url: str) -> str:
    """People paste the address of the server, of its API, or of the call itself."""
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise Invalid(say("settings.base_url_not_plain"))
    path = re.sub(r"(/chat/completions|/messages)?/*$", "", parts.path, count=1)
    return parts._replace(path=path or "/v1").geturl()


def _endpoint_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name.lower()):
        raise Invalid(say("settings.bad_endpoint_name", typed=name))
    return name.lower()


def _model_name(name: str) -> str:
    if not (parts := re.fullmatch(r"([^/\s]+)/(\S+)", name)):
        raise Invalid(say("settings.bad_model_name", typed=name))
    return f"{parts[1].lower()}/{parts[2]}"


ModelName = Annotated[str, AfterValidator(_model_name)]


class EndpointSettings(Section):
    kind: EndpointKind = "openai"
    """The protocol. Ollama, llama.cpp, vLLM and OpenRouter all speak `openai`."""
    base_url: Annotated[WebAddress, AfterValidator(_base_url)]
    """Such as `http://127.0.0.1:11434/v1`. The names `openai`, `anthropic` and `openrouter` need none."""
    key_variable: str | None = None
    """The name of the variable that holds this endpoint's key, if it needs one other than its usual key."""
    context_window: int | None = Field(None, ge=1024, le=10_000_000)
    """Tokens of prompt and reply together. Unset: 4,096 when self-hosted, else the model's own or 16,384."""
    sees_images: bool = False
    """Whether its models read images. On for the names `openai` and `anthropic`."""
    concurrency: int = Field(4, ge=1, le=64)
    """Calls that one process makes to it at once."""

    @field_validator("key_variable")
    @classmethod
    def _is_a_variable_of_its_own(cls, name: str | None, info: ValidationInfo) -> str | None:
        if name is None or "base_url" not in info.data:
            return name
        if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
            # What was typed is not repeated, since it may be the key itself.
            raise Invalid(say("settings.bad_key_variable"))
        if name in Secrets.names() and name != _usual_key(info.data["base_url"]):
            raise Invalid(say("settings.key_of_another_host", name=name))
        return name

    @property
    def key_name(self) -> str | None:
        """A usual key goes by the host and not by the endpoint's name, so that no other host is sent it."""
        return self.key_variable or _usual_key(self.base_url)


def _with_usual_values(tables: object) -> object:
    if not isinstance(tables, dict):
        return tables
    return {
        name: {**USUAL_ENDPOINTS.get(name.lower(), {}), **table} if isinstance(table, dict) else table
        for name, table in tables.items()
    }


Endpoints = Annotated[
    dict[Annotated[str, AfterValidator(_endpoint_name)], EndpointSettings],
    BeforeValidator(_with_usual_values),
]


class ModelSettings(Section):
    default: ModelName | None = None
    """The model of every role that names none, as `endpoint/model`. With no model, reports are extractive."""
    planner: ModelName | None = None
    """Splits a question into tasks and queries."""
    executor: ModelName | None = None
    """Picks evidence from what was read, and reads images."""
    critic: ModelName | None = None
    """Grades each task and names the gaps."""
    writer: ModelName | None = None
    """Writes the report from the evidence."""
    verifier: ModelName | None = None
    """Judges whether a passage supports a claim."""
    reviewer: ModelName | None = None
    """Passes the draft, or asks for a revision."""
    fallback: Many[ModelName] = ()
    """Models that are tried in this order when a role's own fails."""
    silence_seconds: float = Field(300, gt=0, le=3600)
    """A call fails after this long without output."""

    def named(self) -> Iterator[tuple[tuple[str | int, ...], str]]:
        """Each model, after the key that names it."""
        yield from (((key,), name) for key in ("default", *ROLES) if (name := getattr(self, key)))
        yield from ((("fallback", position), name) for position, name in enumerate(self.fallback))


class PriceSettings(Section):
    input: float = Field(ge=0)
    """Dollars for a million tokens of prompt."""
    output: float = Field(ge=0)
    """Dollars for a million tokens of reply."""


class BudgetSettings(Section):
    money_caps: bool = True
    """Switch off to lift the three money limits, and to allow models whose price is unknown."""
    run_usd: float = Field(2, ge=0)
    """Dollars that one run may spend. An admin can give a run more with `budget:`."""
    person_usd: float = Field(10, ge=0)
    """Dollars that one person may spend in a UTC day."""
    day_usd: float = Field(50, ge=0)
    """Dollars that everyone together may spend in a UTC day."""
    model_calls: int = Field(400, ge=1)
    """Calls to models in one run, with retries and repairs."""
    tokens: int = Field(2_000_000, ge=1)
    """Tokens in one run, in and out."""
    writer_output_tokens: int = Field(16_384, ge=256)
    """The longest reply of the writer."""


def endpoint_of(model_name: str) -> str:
    return model_name.partition("/")[0]


def require_endpoints(named: Mapping[tuple[str | int, ...], str], defined: Mapping[str, object]) -> None:
    """Refuse each model whose endpoint is not defined, at the key that names it."""
    problems = [
        InitErrorDetails(type="value_error", loc=key, input=name, ctx={"error": Invalid(why)})
        for key, name in named.items()
        if (why := _undefined(endpoint_of(name), [*defined, *USUAL_ENDPOINTS]))
    ]
    if problems:
        raise ValidationError.from_exception_data("models", problems)


def _undefined(endpoint: str, known: list[str]) -> Phrase | None:
    if endpoint in known:
        return None
    mend = suggestion(endpoint, known) if nearest(endpoint, known) else None
    return say(
        "settings.no_endpoint", name=endpoint, mend=mend or say("settings.define_endpoint", name=endpoint)
    )
