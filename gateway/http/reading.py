"""Reads a request's body and query, and refuses what cannot be read."""

import json
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from config.phrases import say
from config.validation import as_invalid
from gateway.http.problems import BadBody

PAGE_SIZE = 50


class Query(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Paging(Query):
    limit: int = Field(PAGE_SIZE, ge=1, le=200)
    cursor: int | None = Field(None, ge=0, le=2**62)
    """The `next` of the page before."""


Q = TypeVar("Q", bound=Query)


def query_of(request: web.Request, shape: type[Q]) -> Q:
    try:
        return shape.model_validate(dict(request.query))
    except ValidationError as error:
        raise as_invalid(error, shape) from None


async def body_of(request: web.Request) -> dict[str, Any]:
    try:
        body = json.loads(await request.read())
    except (ValueError, RecursionError) as error:
        raise BadBody(say("api.not_json", why=str(error)[:120])) from None
    if not isinstance(body, dict):
        raise BadBody(say("api.not_an_object"))
    return body
