"""pydantic's complaints, in our own words: the key, the cause and the mend."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from pydantic import AliasChoices, BaseModel, ValidationError
from pydantic_core import ErrorDetails

from config.errors import Invalid
from config.phrases import Phrase, say, sentences, verbatim
from config.redaction import redact
from config.spelling import suggestion

Location = Sequence[str | int]
M = TypeVar("M", bound=BaseModel)

_LONGEST_ECHO = 60
_EXPECTED = {
    "int": "validation.want_whole_number",
    "float": "validation.want_number",
    "finite": "validation.want_number",
    "bool": "validation.want_switch",
    "string": "validation.want_text",
    "tuple": "validation.want_list",
    "list": "validation.want_list",
    "dict": "validation.want_table",
    "model": "validation.want_table",
}
_BOUNDS = {
    "greater_than_equal": ("validation.at_least", "ge"),
    "greater_than": ("validation.above", "gt"),
    "less_than_equal": ("validation.at_most", "le"),
    "string_too_long": ("validation.too_long", "max_length"),
    "too_long": ("validation.too_many", "max_length"),
}


@dataclass(frozen=True)
class Problem:
    location: tuple[str | int, ...]
    why: Phrase
    is_unknown_name: bool = False

    @property
    def key(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.location)
        return "".join(steps).removeprefix(".")

    @property
    def phrase(self) -> Phrase:
        return say("validation.problem", key=self.key, why=self.why) if self.location else self.why


def problems_in(error: ValidationError, model: type[BaseModel]) -> list[Problem]:
    problems = [
        Problem(
            tuple(step for step in details["loc"] if step != "[key]"),
            _why(details, model),
            is_unknown_name=details["type"] == "extra_forbidden",
        )
        for details in error.errors()
    ]
    # A misspelt name comes first: it is often why another is missing.
    return sorted(problems, key=lambda problem: not problem.is_unknown_name)


def validated(model: type[M], fields: object) -> M:
    """Raises `Invalid` with the first three problems."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise Invalid(sentences(*(problem.phrase for problem in problems_in(error, model)[:3]))) from None


def model_at(model: type[BaseModel], location: Location) -> type[BaseModel] | None:
    """The model that holds the names found at `location`. An index or a table's own name is passed over."""
    for step in location:
        if isinstance(step, str) and step in model.model_fields:
            inner = _model_in(model.model_fields[step].annotation)
            if inner is None:
                return None
            model = inner
    return model


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _names_of(model: type[BaseModel] | None) -> list[str]:
    names: list[str] = []
    for name, field in model.model_fields.items() if model else ():
        aliases = field.validation_alias
        names += map(str, aliases.choices) if isinstance(aliases, AliasChoices) else [name]
    return names


def _why(details: ErrorDetails, model: type[BaseModel]) -> Phrase:
    kind, context = details["type"], details.get("ctx", {})
    typed = redact(str(details["input"]))[:_LONGEST_ECHO]
    if isinstance(context.get("error"), Invalid):
        ours: Phrase = context["error"].phrase
        return ours
    if kind == "extra_forbidden":
        *parent, name = details["loc"]
        return say("validation.unknown_name", mend=suggestion(str(name), _names_of(model_at(model, parent))))
    if kind == "missing":
        return say("validation.missing")
    if kind in ("string_too_short", "too_short"):
        return say("validation.empty")
    if kind == "literal_error":
        choices = re.findall("'([^']*)'", context["expected"])
        return say("validation.not_a_choice", typed=typed, mend=suggestion(typed, choices))
    if kind in _BOUNDS:
        key, bound = _BOUNDS[kind]
        return say(key, bound=f"{context[bound]:g}")
    if expected := _EXPECTED.get(kind.partition("_")[0]):
        return say(expected, typed=typed)
    return verbatim(f"{details['msg']}.")
