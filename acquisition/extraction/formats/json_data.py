"""JSON, and JSON Lines. Records of one shape become a table, and the rest lines that name their place."""

import json
import re
from collections.abc import Iterator

from acquisition.documents import Document
from acquisition.extraction.charsets import decode
from acquisition.extraction.draft import Draft
from acquisition.extraction.source import CannotRead, Source
from config.phrases import say

_SPACE = re.compile(r"\s*")
# Numbers stay as they were written: 1.10 is not 1.1 when it is a version.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read(source: Source) -> Document:
    draft = Draft(source)
    try:
        values = list(_values(decode(source.content, source.content_type).rstrip()))
        _add(values[0] if len(values) == 1 else values, "", draft)
    except json.JSONDecodeError as error:
        detail = say("extraction.syntax", format="JSON", line=error.lineno, column=error.colno)
        raise CannotRead("malformed", detail) from error
    except RecursionError as error:
        raise CannotRead("resource_limit", say("extraction.nested_too_deeply")) from error
    return draft.finish()


def _values(text: str) -> Iterator[object]:
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = _DECODER.raw_decode(text, space.end())
        yield value


def _add(value: object, path: str, draft: Draft) -> None:
    if _is_flat(value):
        _add_line(path, _shown(value), draft)
    elif isinstance(value, dict):
        fields = (f"{key}: {_shown(item)}" for key, item in value.items() if _is_flat(item))
        _add_line(path, "; ".join(fields), draft)
        for key, item in value.items():
            if not _is_flat(item):
                _add(item, f"{path}.{key}" if path else key, draft)
    elif isinstance(value, list) and _are_records(value):
        draft.prose("paragraph", path)
        draft.table([value[0], *([_shown(record[key]) for key in value[0]] for record in value)])
    elif isinstance(value, list):
        for position, item in enumerate(value):
            _add(item, f"{path}[{position}]", draft)


def _add_line(path: str, text: str, draft: Draft) -> None:
    draft.prose("paragraph", f"{path}: {text}" if path and text else text)


def _is_flat(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) for item in items)


def _are_records(items: list[object]) -> bool:
    first = items[0]
    return (
        len(items) > 1
        and isinstance(first, dict)
        and all(
            isinstance(item, dict) and item.keys() == first.keys() and all(map(_is_flat, item.values()))
            for item in items
        )
    )


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    return value if isinstance(value, str) else json.dumps(value)
