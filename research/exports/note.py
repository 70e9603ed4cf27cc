"""A report as a note in a vault: Markdown under YAML front matter."""

import json
from collections.abc import Mapping

from research.exports.characters import legible


def to_note(properties: Mapping[str, str | int | bool], markdown: str) -> str:
    lines = "".join(f"{name}: {_scalar(value)}\n" for name, value in properties.items())
    return f"---\n{lines}---\n\n{markdown.rstrip()}\n"


def _scalar(value: str | int | bool) -> str:
    """JSON on one line is YAML that means the same, whatever the text holds."""
    return json.dumps(
        legible(" ".join(value.split())) if isinstance(value, str) else value, ensure_ascii=False
    )
