"""Tolerant reading of Slack's JSON, where a field may be absent, null or of another shape."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fields:
    """`payload["user"].text("id")` is an empty string wherever the way there ends early."""

    value: object

    def __getitem__(self, name: str) -> "Fields":
        return Fields(self.value.get(name) if isinstance(self.value, dict) else None)

    def text(self, name: str) -> str:
        value = self[name].value
        return value if isinstance(value, str) else ""

    def number(self, name: str) -> int | None:
        value = self[name].value
        return value if isinstance(value, int) else None

    def flag(self, name: str) -> bool | None:
        value = self[name].value
        return value if isinstance(value, bool) else None

    def each(self, name: str) -> "list[Fields]":
        value = self[name].value
        return [Fields(item) for item in value] if isinstance(value, list) else []

    def first(self, name: str) -> "Fields":
        return next(iter(self.each(name)), Fields(None))
