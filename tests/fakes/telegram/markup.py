"""Reads a message as Telegram does: its HTML, its limits, and the links that it adds by itself."""

import html
import re
from typing import NamedTuple

from tests.fakes.chat import Seen, SeenButton, SeenLink
from tests.fakes.telegram.protocol import Breach

_TOKEN = re.compile(r'<(?P<closes>/?)(?P<tag>[a-z-]+)(?: href="(?P<href>[^"<>]*)")?>|(?P<text>[^<>]+)|.')
_TAGS = ("a", "b", "blockquote", "code", "i", "pre", "s", "u")
_BARE_AMPERSAND = re.compile(r"&(?!(?:lt|gt|amp|quot|#\d+|#x[0-9a-fA-F]+);)")
_AUTOMATIC = {
    "email": re.compile(r"(?<![\w.+-])[\w.+-]+@(?:[a-z0-9-]+\.)+[a-z]{2,8}\b", re.IGNORECASE),
    "url": re.compile(
        r"""(?: \b(?:https?|ftp|tg)://[^\s<>"]*[\w/]
              | (?<![\w@.-]) (?:(?:[\w-]+\.)+[^\W\d_]{2,} | \d{1,3}(?:\.\d{1,3}){3})\b(?:/[^\s<>"]*\w)? )""",
        re.IGNORECASE | re.VERBOSE,
    ),
    "mention": re.compile(r"(?<!\w)@[A-Za-z0-9_]{3,32}(?!\w)"),
    "bot_command": re.compile(r"(?<![\w/<>])/[A-Za-z0-9_]{1,64}(?:@[A-Za-z0-9_]{3,32})?(?![\w/<>])"),
    "hashtag": re.compile(r"(?<!\w)#\d*[^\W\d]\w*"),
}


class Stretch(NamedTuple):
    kind: str
    start: int
    end: int
    href: str | None = None


def units(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def seen_in(arguments):
    raw = arguments["text"]
    if len(raw.encode()) > 32_768:
        raise Breach("text is too long")
    text, tagged = _parsed(raw) if arguments.get("parse_mode") == "HTML" else (raw, [])
    if not text.strip():
        raise Breach("message text is empty")
    if units(text) > 4096:
        raise Breach("message is too long")
    if len(tagged) > 100:
        raise Breach("more than 100 entities, of which Telegram would drop the rest")
    closed = [each for each in tagged if each.kind in ("a", "code", "pre")]
    links, mentions = _clickable(text, sorted([*closed, *automatic(text, closed)], key=lambda s: s.start))
    has_preview = not arguments.get("link_preview_options", {}).get("is_disabled")
    return Seen(
        text=text.strip(),
        links=links,
        mentions=mentions,
        previews=tuple(link.url for link in links[:1] if has_preview),
        code_blocks=tuple(text[each.start : each.end] for each in tagged if each.kind == "pre"),
        buttons=_buttons(arguments.get("reply_markup", {}).get("inline_keyboard", [])),
    )


def automatic(text, closed=()):
    """What Telegram finds in the bare text. A find that touches code, a link or an earlier one is dropped."""
    found = []
    for kind, pattern in _AUTOMATIC.items():
        for match in pattern.finditer(text):
            if not any(each.start < match.end() and match.start() < each.end for each in (*closed, *found)):
                found.append(Stretch(kind, *match.span()))
    return sorted(found, key=lambda each: each.start)


def entities_of(text, links):
    """The entities of what a person typed. `links` maps words in it to the addresses hidden behind them."""
    hidden = [
        Stretch("text_link", at := text.index(label), at + len(label), url) for label, url in links.items()
    ]
    return [
        {"type": kind, "offset": units(text[:start]), "length": units(text[start:end])}
        | ({"url": href} if href else {})
        for kind, start, end, href in sorted([*hidden, *automatic(text, hidden)], key=lambda s: s.start)
    ]


def _parsed(raw):
    text, tagged, opened = "", [], []
    for token in _TOKEN.finditer(raw):
        if token["text"] and not _BARE_AMPERSAND.search(token["text"]):
            text += html.unescape(token["text"])
        elif token["tag"] not in _TAGS:
            raise Breach(f"can't parse entities: unexpected {token[0][:20]!r} at offset {token.start()}")
        elif not token["closes"]:
            opened.append(Stretch(token["tag"], len(text), 0, html.unescape(token["href"] or "")))
        elif opened and opened[-1].kind == token["tag"]:
            tagged.append(opened.pop()._replace(end=len(text)))
        else:
            raise Breach(f"can't parse entities: unmatched end tag at offset {token.start()}")
    if opened:
        raise Breach(f"can't parse entities: can't find the end tag of {opened[-1].kind}")
    return text, tagged


def _clickable(text, stretches):
    links, mentions = [], []
    for kind, start, end, href in stretches:
        shown = text[start:end]
        if href and href.startswith("tg://user?id="):
            mentions.append(href.partition("=")[2])
        elif kind == "mention":
            mentions.append(shown)
        elif kind not in ("code", "pre"):
            links.append(SeenLink(shown, href or shown))
    return tuple(links), tuple(mentions)


def _buttons(rows):
    keys = [key for row in rows for key in row]
    if len(keys) > 100 or any(len(row) > 8 for row in rows):
        raise Breach("reply markup is too long")
    if not all(key["text"].strip() and 1 <= len(key.get("callback_data", "").encode()) <= 64 for key in keys):
        raise Breach("BUTTON_DATA_INVALID")
    return tuple(SeenButton(key["text"], key["callback_data"]) for key in keys)
