"""Asking for a value of some shape, and finding it in what a model writes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar, cast

from pydantic import BaseModel, ValidationError

T = TypeVar("T")
Schema = dict[str, Any]

_REASONING = "think|thinking|reasoning"
_REASONING_ENDS = re.compile(rf"</(?:{_REASONING})>", re.IGNORECASE)
_REASONING_BEGINS = re.compile(rf"<(?:{_REASONING})>", re.IGNORECASE)
_WHOLLY_FENCED = re.compile(r"```(?:markdown|md|text)?\n((?:(?!```).)*)```", re.DOTALL)
_OBJECT_BEGINS = re.compile(r'\{\s*["}]')
# Providers enforce only part of JSON Schema, and refuse a schema that holds the rest.
_ENFORCED = {"type", "properties", "items", "anyOf", "enum", "const", "$ref", "$defs", "additionalProperties"}


class Unusable(Exception):
    """The reply is not of the shape. The message tells the model why."""


@dataclass(frozen=True)
class Shape(Generic[T]):
    kind: type[T]
    """A pydantic model, or `str` for prose."""

    @property
    def instruction(self) -> str:
        """Said in the prompt too, since some servers accept a schema and then ignore it."""
        if not issubclass(self.kind, BaseModel):
            return ""
        schema = _schema_of(self.kind)
        return f"Reply with only a JSON object of this form: {_form(schema, schema.get('$defs', {}))}"

    @property
    def strict_schema(self) -> Schema | None:
        if not issubclass(self.kind, BaseModel):
            return None
        name = re.sub(r"\W", "_", self.kind.__name__, flags=re.ASCII)[:64]
        return {"title": name, **_schema_of(self.kind)}

    def read(self, reply: str) -> T:
        if issubclass(self.kind, BaseModel):
            # A reply that opens with the object has no reasoning, only perhaps a quoted tag.
            is_bare = reply.lstrip().startswith(("{", "```"))
            return cast(T, _validated(self.kind, reply if is_bare else _without_reasoning(reply)))
        prose = _without_reasoning(reply)
        if fenced := _WHOLLY_FENCED.fullmatch(prose):
            prose = fenced[1].strip()
        if not prose:
            raise Unusable("it was empty")
        return cast(T, prose)


@cache
def _schema_of(kind: type[BaseModel]) -> Schema:
    return _strict(kind.model_json_schema())


def _strict(schema: Schema) -> Schema:
    """Every key is required, and no other is allowed."""
    kept: Schema = {}
    for written, value in schema.items():
        key = "anyOf" if written == "oneOf" else written
        if key in ("properties", "$defs"):
            kept[key] = {name: _strict(inner) for name, inner in value.items()}
        elif key == "anyOf":
            kept[key] = [_strict(inner) for inner in value]
        elif key == "items":
            kept[key] = _strict(value)
        elif key in _ENFORCED:
            kept[key] = value
    if "properties" in kept:
        kept |= {"required": list(kept["properties"]), "additionalProperties": False}
    return kept


def _form(schema: Schema, named: Schema) -> str:
    """Such as `{"ids": [integer]}`. It is half as long as the schema, and looks like the reply."""
    match schema:
        case {"$ref": reference}:
            return _form(named[reference.rpartition("/")[2]], named)
        case {"properties": fields}:
            return "{" + ", ".join(f'"{name}": {_form(each, named)}' for name, each in fields.items()) + "}"
        case {"items": item}:
            return f"[{_form(item, named)}]"
        case {"anyOf": choices}:
            return " | ".join(_form(each, named) for each in choices)
        case {"enum": values}:
            return " | ".join(map(json.dumps, values))
        case {"const": value}:
            return json.dumps(value)
    return str(schema.get("type", "any"))


def _without_reasoning(reply: str) -> str:
    """The template may have opened the tag, and the length limit may have left it open."""
    return _REASONING_BEGINS.split(_REASONING_ENDS.split(reply)[-1])[0].strip()


def _validated(kind: type[BaseModel], reply: str) -> BaseModel:
    names = {field.alias or name for name, field in kind.model_fields.items()}
    complaint = "it held no JSON object with the keys of the schema"
    for found in _objects_in(reply):
        # Where every field has a default, any object at all would pass for an answer.
        if names.isdisjoint(found):
            continue
        try:
            return kind.model_validate_json(json.dumps(found))
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, each['loc']))}: {each['msg']}"[:120] for each in error.errors()[:4]
            )
            complaint = "; ".join(faults)
    raise Unusable(complaint)


def _objects_in(text: str) -> Iterator[dict[str, object]]:
    """The outermost ones only: a piece of a broken object is no answer."""
    decoder, position = json.JSONDecoder(strict=False, object_hook=_without_nulls), 0
    while start := _OBJECT_BEGINS.search(text, position):
        try:
            found, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            raise Unusable("its JSON was not valid") from None
        yield found


def _without_nulls(fields: dict[str, object]) -> dict[str, object]:
    """Models write null for what they have nothing to say about."""
    return {name: value for name, value in fields.items() if value is not None}
