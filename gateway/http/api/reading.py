"""Reads a request's path, query, body and key, and refuses what cannot be read or stored."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_args

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError
from pydantic import BaseModel, ConfigDict, Field

from config.errors import Invalid
from config.phrases import say
from config.spelling import not_a_choice
from config.validation import Problem, validated
from gateway.http.api.operation import Json
from gateway.http.problems import BadBody

PAGE_SIZE, LARGEST_PAGE = 50, 200
LONGEST_KEY = 200
# JSON can spell both. PostgreSQL holds neither, and SQLite no lone surrogate.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

M = TypeVar("M", bound=BaseModel)


class Input(BaseModel):
    """A query or a body. A field's docstring is its description in the OpenAPI document."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, use_attribute_docstrings=True
    )


class Paging(Input):
    limit: int = Field(PAGE_SIZE, ge=1, le=LARGEST_PAGE)
    cursor: int | None = Field(None, ge=0, le=10**15)
    """The `next` of the page before."""

    def page(self, everything: Sequence[object]) -> Json:
        """For a list that is short enough to be read whole."""
        start = self.cursor or 0
        end = start + self.limit
        return {"items": everything[start:end], "next": str(end) if end < len(everything) else None}


def path_of(match: Mapping[str, str]) -> dict[str, str]:
    """Nothing has a name that could not be stored, so such a name is made one that is merely not found."""
    return {name: _UNSTORABLE.sub("\ufffd", value) for name, value in match.items()}


def key_of(request: web.Request) -> str | None:
    key = request.headers.get("Idempotency-Key")
    if key is not None and not (0 < len(key) <= LONGEST_KEY and key.isascii() and key.isprintable()):
        raise Invalid(say("api.bad_key", longest=LONGEST_KEY))
    return key


def query_of(request: web.Request, shape: type[M]) -> M:
    """A name that is given twice is like one with a comma between its values."""
    return _read(shape, {name: ",".join(request.query.getall(name)) for name in request.query})


async def body_of(request: web.Request, shapes: Sequence[type[M]]) -> M:
    """No body at all is an empty object."""
    try:
        fields = json.loads(await request.read() or b"{}")
    except (ValueError, RecursionError, HttpProcessingError, web.RequestPayloadError) as error:
        raise BadBody(say("api.not_json", why=str(error)[:120])) from None
    if not isinstance(fields, dict):
        raise BadBody(say("api.not_an_object"))
    try:
        return _read(_meant(shapes, fields), fields)
    except RecursionError:
        raise BadBody(say("api.too_deep")) from None


def _meant(shapes: Sequence[type[M]], fields: Mapping[str, Any]) -> type[M]:
    """By the body's `kind`, or without one by its having all that the shape requires."""
    kinds = {
        kind: shape
        for shape in shapes
        if "kind" in shape.model_fields
        for kind in get_args(shape.model_fields["kind"].annotation)
    }
    if kinds and isinstance(kind := fields.get("kind"), str):
        if kind not in kinds:
            raise Invalid(Problem(("kind",), not_a_choice(_UNSTORABLE.sub("\ufffd", kind), kinds)).phrase)
        return kinds[kind]
    for shape in shapes:
        if all(name in fields for name, field in shape.model_fields.items() if field.is_required()):
            return shape
    return shapes[0]


def _read(shape: type[M], fields: Mapping[str, Any]) -> M:
    for location in _unstorable_in(fields, ()):
        raise Invalid(Problem(location, say("api.not_text")).phrase)
    return validated(shape, fields)


def _unstorable_in(value: object, location: tuple[str | int, ...]) -> Iterator[tuple[str | int, ...]]:
    if isinstance(value, str) and _UNSTORABLE.search(value):
        yield location
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _unstorable_in(name, location)
            yield from _unstorable_in(inner, (*location, name))
    elif isinstance(value, list):
        for position, inner in enumerate(value):
            yield from _unstorable_in(inner, (*location, position))
