"""A message as a small tree that no platform owns.

No node holds markup. Whatever a user, a page or a model wrote is a plain string in a node, and each
renderer keeps it plain, so only a `Mention`, `Link` or `Button` node can mention, link or be pressed.
"""

from dataclasses import dataclass, field
from typing import Literal

from config.addresses import Account
from config.phrases import Phrase


@dataclass(frozen=True)
class Text:
    text: str
    style: Literal["plain", "strong", "emphasis"] = "plain"
    kind: Literal["text"] = field(default="text", repr=False)


@dataclass(frozen=True)
class Code:
    text: str
    kind: Literal["code"] = field(default="code", repr=False)


@dataclass(frozen=True)
class Link:
    """Only an http or https URL becomes a link; with any other, the label stands as text."""

    label: str
    url: str
    kind: Literal["link"] = field(default="link", repr=False)


@dataclass(frozen=True)
class Mention:
    """Notifies the person on their own platform. Elsewhere it is their name, as text."""

    account: Account
    name: str
    kind: Literal["mention"] = field(default="mention", repr=False)


Span = Text | Code | Link | Mention
Spans = tuple[Span, ...]


@dataclass(frozen=True)
class Heading:
    text: str
    kind: Literal["heading"] = field(default="heading", repr=False)


@dataclass(frozen=True)
class Paragraph:
    spans: Spans
    kind: Literal["paragraph"] = field(default="paragraph", repr=False)


@dataclass(frozen=True)
class Bullets:
    items: tuple[Spans, ...]
    kind: Literal["bullets"] = field(default="bullets", repr=False)


@dataclass(frozen=True)
class CodeBlock:
    text: str
    kind: Literal["code_block"] = field(default="code_block", repr=False)


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[Spans, ...], ...]
    kind: Literal["table"] = field(default="table", repr=False)


Block = Heading | Paragraph | Bullets | CodeBlock | Table


@dataclass(frozen=True)
class Button:
    label: str
    id: str
    """Opaque, at most 32 ASCII characters. It comes back in a `Press`."""
    style: Literal["plain", "primary", "danger"] = "plain"


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Message:
    blocks: tuple[Block, ...]
    buttons: tuple[Button, ...] = ()
    """They ride on the last part."""
    in_full: str | None = None
    """Markdown that a terminal prints in place of the blocks, where a chat gets them and a file."""
    transient: bool = False
    """It shows progress and will be edited, so a terminal keeps it out of standard output."""


def spans_of(phrase: Phrase, language: str) -> Spans:
    return tuple(Code(text) if is_code else Text(text) for text, is_code in phrase.pieces(language))


def paragraph_of(phrase: Phrase, language: str) -> Paragraph:
    return Paragraph(spans_of(phrase, language))
