"""The product's own sentences, kept as data until the reader's language is known."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Literal, NamedTuple, get_args

Language = Literal["en", "ar"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
CATALOGUE = Path(__file__).with_name("catalogue")

# One wording, or one for each plural form of the value named `count`.
Entry = str | Mapping[str, str]


class Piece(NamedTuple):
    text: str
    is_code: bool


@dataclass(frozen=True)
class Phrase:
    """A key such as `runs.queue_full`, found in `catalogue/<language>/runs.toml`, and its values."""

    key: str
    values: "dict[str, str | int | float | Phrase]" = field(default_factory=dict)

    def render(self, language: str = "en") -> str:
        return "".join(f"`{text}`" if is_code else text for text, is_code in self.pieces(language))

    def pieces(self, language: str = "en") -> Iterator[Piece]:
        """Split at the wording's own backticks. A backtick inside a value is only text."""
        for position, stretch in enumerate(self._wording(language).split("`")):
            is_code, text = position % 2 == 1, ""
            for literal, name, spec, _ in Formatter().parse(stretch):
                text += literal
                value = self.values[name] if name else ""
                if isinstance(value, Phrase):
                    if text:
                        yield Piece(text, is_code)
                    yield from value.pieces(language)
                    text = ""
                else:
                    text += format(value, spec or "")
            if text:
                yield Piece(text, is_code)

    def _wording(self, language: str) -> str:
        language = language if language in LANGUAGES else "en"
        area, _, name = self.key.partition(".")
        entry = entries(language, area).get(name)
        if entry is None:
            # A stored phrase can outlive its entry, and its row must still open.
            return " ".join([self.key, *(f"{{{name}}}" for name in self.values)])
        if isinstance(entry, str):
            return entry
        return entry.get(_plural_form(language, self.values["count"]), entry["other"])

    def __str__(self) -> str:
        return self.render()


def say(key: str, /, **values: str | int | float | Phrase) -> Phrase:
    return Phrase(key, values)


def verbatim(text: str) -> Phrase:
    """Someone else's words, such as a provider's error, where a phrase is expected."""
    return say("common.verbatim", text=text)


def sentences(first: Phrase, *rest: Phrase) -> Phrase:
    return say("common.sentences", first=first, rest=sentences(*rest)) if rest else first


@cache
def entries(language: str, area: str) -> Mapping[str, Entry]:
    path = CATALOGUE / language / f"{area}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def _plural_form(language: str, count: object) -> str:
    from babel import Locale  # slow to import, and most commands count nothing

    assert isinstance(count, int | float)
    return Locale(language).plural_form(count)
