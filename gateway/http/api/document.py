"""The OpenAPI document, made from the operations' declarations and their models."""

import inspect
import re
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from importlib.metadata import version

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from gateway.http import problems, uploads
from gateway.http.api import PREFIX
from gateway.http.api.operation import Json, Operation
from gateway.http.api.reading import LONGEST_KEY
from gateway.http.api.replies import Problem
from gateway.shapes import Schemas

_SCHEMAS = "#/components/schemas/{model}"
_TEXT = {"type": "string"}
_FILES = {
    "type": "object",
    "properties": {"file": {"type": "array", "items": _TEXT | {"format": "binary"}, "minItems": 1}},
    "required": ["file"],
}


class _Schemas(Schemas):
    def normalize_name(self, name: str) -> str:
        return super().normalize_name(re.sub(r"^Page\[(\w+)\]$", r"\1Page", name))


def document(operations: Sequence[Operation]) -> Json:
    replies: list[type[BaseModel]] = [each.reply for each in operations if isinstance(each.reply, type)]
    bodies = [shape for each in operations for shape in each.bodies]
    models: list[type[BaseModel]] = [Problem, *replies, *bodies]
    found, definitions = models_json_schema(
        [(model, "validation") for model in models],
        ref_template=_SCHEMAS,
        schema_generator=_Schemas,
    )
    references: dict[type, Json] = {model: reference for (model, _), reference in found.items()}
    paths: dict[str, Json] = {}
    for each in operations:
        paths.setdefault(PREFIX + each.path, {})[each.method.lower()] = _operation(each, references)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Footnotes", "version": version("footnotes")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": definitions["$defs"],
            "responses": {
                str(status): _problem(status, references[Problem])
                for status in sorted({status for each in operations for status in refusals(each)})
            },
        },
    }


def _operation(operation: Operation, references: dict[type, Json]) -> Json:
    summary, _, description = (inspect.getdoc(operation.handler) or "").partition("\n\n")
    refused = {str(each): {"$ref": f"#/components/responses/{each}"} for each in sorted(refusals(operation))}
    described = {
        "operationId": operation.handler.__name__,
        "tags": [operation.tag],
        "summary": summary,
        "description": f"For {operation.needs}. {description}".strip(),
        "parameters": list(_parameters(operation)),
        "requestBody": _request_body(operation, references),
        "responses": {str(operation.status): _success(operation, references), **refused},
    }
    return {name: value for name, value in described.items() if value}


def _parameters(operation: Operation) -> Iterator[Json]:
    for name in operation.path_names:
        yield {"name": name, "in": "path", "required": True, "schema": _TEXT}
    if operation.query:
        query = operation.query.model_json_schema(schema_generator=_Schemas)
        for name, schema in query["properties"].items():
            yield {"name": name, "in": "query", "required": name in query.get("required", ())} | _typed(
                schema
            )
    if operation.keyed:
        yield {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "The same request under the same key is carried out once.",
            "schema": _TEXT | {"minLength": 1, "maxLength": LONGEST_KEY},
        }
    for name, meaning in operation.headers.items():
        yield {"name": name, "in": "header", "description": meaning, "schema": _TEXT}


def _typed(field: Json) -> Json:
    """A query has no null: a parameter that is not wanted is left out."""
    kept, *_ = field.pop("anyOf", [{}])
    description = {"description": field.pop("description")} if "description" in field else {}
    return description | {
        "schema": kept | {name: value for name, value in field.items() if value is not None}
    }


def _request_body(operation: Operation, references: dict[type, Json]) -> Json | None:
    if operation.takes_uploads:
        return {"required": True, "content": {uploads.MEDIA_TYPE: {"schema": _FILES}}}
    if not (shapes := operation.bodies):
        return None
    schema = references[shapes[0]] if len(shapes) == 1 else {"anyOf": [references[each] for each in shapes]}
    is_required = any(field.is_required() for field in shapes[0].model_fields.values())
    example = {"example": operation.example} if operation.example else {}
    return {"required": is_required, "content": {"application/json": {"schema": schema, **example}}}


def _success(operation: Operation, references: dict[type, Json]) -> Json:
    said = {"description": HTTPStatus(operation.status).phrase}
    if isinstance(operation.reply, type):
        return said | {"content": {"application/json": {"schema": references[operation.reply]}}}
    return said | {"content": {each: {} for each in operation.reply}} if operation.reply else said


def refusals(operation: Operation) -> set[int]:
    """They follow from what it takes and from whether it writes."""
    takes_a_body, writes = bool(operation.bodies or operation.takes_uploads), operation.method != "GET"
    can = {
        (401, 503): True,
        (400, 413): takes_a_body,
        (403,): operation.needs == "admins" or writes,
        (404, 409, 422): bool(writes or operation.path_names or operation.query),
        (429,): operation.needs == "members" and bool(operation.keyed or operation.per_minute),
        (507,): operation.keyed,
    }
    return {status for statuses, holds in can.items() if holds for status in statuses}


def _problem(status: int, schema: Json) -> Json:
    return {
        "description": HTTPStatus(status).phrase,
        "headers": {name: {"required": True, "schema": _TEXT} for name in problems.HEADERS.get(status, {})},
        "content": {problems.MEDIA_TYPE: {"schema": schema}},
    }
