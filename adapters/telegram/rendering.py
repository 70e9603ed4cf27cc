"""Neutral messages as Telegram's HTML, in parts that it accepts whole."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from adapters.layout import ChatBlock, Group, for_chat, split, text_of
from adapters.message import Bullets, Button, Code, CodeBlock, Heading, Link, Mention, Message, Span, Text
from adapters.outbound import Part
from adapters.telegram.autolinks import autolinked
from adapters.telegram.wire import PLATFORM
from adapters.text import shortened, utf16_length

_LONGEST_TEXT = 4096
_LARGEST_HTML = 32_768
# Telegram drops the formatting past this count in silence, and would then link what `code` protects.
_MOST_ENTITIES = 100
# Link addresses count towards a limit on the size of entities, which is not published.
_MOST_URL_BYTES = 8000
_LONGEST_NOTICE = 200
_LONGEST_LABEL = 64
_BUTTONS_IN_ROW = 3
_LETTERS_IN_ROW = 36  # a phone cuts the labels of a wider row short
_TAGS = {"plain": "", "strong": "b", "emphasis": "i"}
_VISIBLE = re.compile(r"[^\s\u200b-\u200f\u2060-\u2069\u2800\ufeff]")
_NOTHING = "…"


@dataclass(frozen=True)
class _Run:
    """Text under one tag or none. Tags never nest, so each is exactly one entity."""

    text: str
    tag: str = ""
    url: str = ""

    @property
    def html(self) -> str:
        text = escape(self.text, quote=False)
        href = f' href="{escape(self.url)}"' if self.url else ""
        return f"<{self.tag}{href}>{text}</{self.tag}>" if self.tag else text

    @property
    def is_open_to_autolinks(self) -> bool:
        return self.tag in _TAGS.values()


def render(message: Message) -> list[Part]:
    runs = [each for each in map(_runs, split(message.blocks, _fits)) if _VISIBLE.search(_text(each))]
    *earlier, last = [_html(each) for each in runs] or [_NOTHING]
    parts = [Part({"html": html, "keyboard": []}) for html in earlier]
    return [*parts, Part({"html": last, "keyboard": _keyboard(message.buttons)})]


def notice(message: Message) -> str:
    return shortened(text_of(for_chat(message.blocks)), _LONGEST_NOTICE)


def _fits(group: Group) -> bool:
    if len(text_of(group)) > _LONGEST_TEXT:  # spares long texts the search for autolinks
        return False
    runs = _runs(group)
    return (
        utf16_length(_text(runs)) <= _LONGEST_TEXT
        and sum(1 for run in runs if run.tag) <= _MOST_ENTITIES
        and sum(len(run.url) for run in runs) <= _MOST_URL_BYTES
        and len(_html(runs).encode()) <= _LARGEST_HTML
    )


def _text(runs: Sequence[_Run]) -> str:
    return "".join(run.text for run in runs)


def _html(runs: Sequence[_Run]) -> str:
    return "".join(run.html for run in runs)


def _runs(group: Group) -> list[_Run]:
    runs = []
    for position, block in enumerate(group):
        if position:
            runs.append(_Run("\n" if isinstance(group[position - 1], Heading) else "\n\n"))
        runs += (run for run in _block_runs(block) if run.text)
    # Telegram looks for links in the text alone, so one can reach across bold and plain runs.
    return [
        run
        for is_open, stretch in groupby(runs, lambda run: run.is_open_to_autolinks)
        for run in (_defused(list(stretch)) if is_open else stretch)
    ]


def _block_runs(block: ChatBlock) -> Iterator[_Run]:
    match block:
        case Heading(text):
            yield _Run(text, "b")
        case CodeBlock(text):
            yield _Run(text, "pre")
        case Bullets(items):
            for position, item in enumerate(items):
                yield _Run("\n• " if position else "• ")
                yield from map(_span_run, item)
        case _:
            yield from map(_span_run, block.spans)


def _span_run(span: Span) -> _Run:
    match span:
        case Text(text, style):
            return _Run(text, _TAGS[style])
        case Code(text):
            return _Run(text, "code")
        case Link(label, url):
            return _Run(label, "a", url)
        case Mention(account, name) if account.platform == PLATFORM and account.user.isdecimal():
            return _Run(name, "a", f"tg://user?id={account.user}")
        case _:
            return _Run(span.name)


def _defused(runs: Sequence[_Run]) -> Iterator[_Run]:
    """No argument switches autolinks off, but Telegram makes none inside code."""
    text = _text(runs)
    tags = [run.tag for run in runs for _ in run.text]
    for start, end in autolinked(text):
        tags[start:end] = ["code"] * (end - start)
    start = 0
    for tag, letters in groupby(tags):
        end = start + len(list(letters))
        yield _Run(text[start:end], tag)
        start = end


def _keyboard(buttons: Sequence[Button]) -> list[list[dict[str, str]]]:
    rows: list[list[dict[str, str]]] = []
    for button in buttons:
        key = {"text": shortened(button.label, _LONGEST_LABEL) or _NOTHING, "callback_data": button.id}
        if button.style != "plain":
            key["style"] = button.style
        if rows and _fit_one_row([*rows[-1], key]):
            rows[-1].append(key)
        else:
            rows.append([key])
    return rows


def _fit_one_row(keys: Sequence[dict[str, str]]) -> bool:
    """The buttons of a row are all as wide as each other."""
    widest = max(len(key["text"]) for key in keys)
    return len(keys) <= _BUTTONS_IN_ROW and widest * len(keys) <= _LETTERS_IN_ROW
