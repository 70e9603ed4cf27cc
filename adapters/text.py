"""Makes untrusted text and addresses safe to hand to any renderer."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from urllib.parse import quote, urlsplit, urlunsplit

import regex

from adapters.message import Code, Link, Mention, Span, Spans, Text

_LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
# The two overrides show letters in reverse, which disguises names. Other direction marks are needed.
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202d\u202e]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.?|[0-9a-f:.]+", re.ASCII)
_KEPT_IN_URL = "%/:?@!$&'*+,;="


def utf16_length(text: str) -> int:
    """Never less than the count of code points, so it is safe whichever a platform counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def harmless(text: str) -> str:
    """Text that encodes as UTF-8, and whose only control characters are the line feed and the tab."""
    return _SURROGATE.sub("\ufffd", _CONTROL.sub("", _LINE_BREAK.sub("\n", text)))


def one_line(text: str) -> str:
    return harmless(text).replace("\n", " ")


def graphemes(text: str) -> list[str]:
    return regex.findall(r"\X", text)


def shortened(text: str, limit: int) -> str:
    """One line of at most `limit` UTF-16 units, for a label or a notice, which cannot be split."""
    text = one_line(text).strip()
    if utf16_length(text) <= limit:
        return text
    kept = graphemes(text[:limit])
    excess = utf16_length(text[:limit]) + 1 - limit
    while kept and excess > 0:
        excess -= utf16_length(kept.pop())
    return "".join(kept).rstrip() + "…"


def between_markers(text: str, marker: str) -> str:
    """In every kind of Markdown a marker must touch a word, and reaches no further than its line."""
    return re.sub(r"\S(?:.*\S)?", lambda words: marker + words[0] + marker, text)


def safe_url(url: str) -> str | None:
    """An http or https URL in ASCII, with no space, bracket, bar or double quote after its host.

    One that holds a user name is refused: `https://bank.example@evil.example` is a disguise.
    """
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
        rest = [quote(each, safe=_KEPT_IN_URL) for each in (parts.path, parts.query, parts.fragment)]
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or "@" in parts.netloc or not _HOST.fullmatch(host):
        return None
    place = (f"[{host}]" if ":" in host else host) + ("" if port is None else f":{port}")
    return urlunsplit((parts.scheme, place, *rest))


def plain_text(spans: Iterable[Span]) -> str:
    return "".join(map(_words_of, spans))


def safe_spans(spans: Iterable[Span]) -> Spans:
    """Harmless spans, none of them empty. Only `Text` holds line breaks, and every `Link` is safe."""
    return merged(span for span in map(_safe_span, spans) if _words_of(span))


def merged(spans: Iterable[Span]) -> Spans:
    """Neighbours of one kind become one span, so that their markers cannot run together."""
    return tuple(_merged(spans))


def _merged(spans: Iterable[Span]) -> Iterator[Span]:
    for _, neighbours in groupby(spans, lambda span: span.style if isinstance(span, Text) else span.kind):
        match run := list(neighbours):
            case [Text(style=style), *_]:
                yield Text(plain_text(run), style)
            case [Code(), *_]:
                yield Code(plain_text(run))
            case _:
                yield from run


def _safe_span(span: Span) -> Span:
    match span:
        case Text(text, style):
            return Text(harmless(text), style)
        case Code(text):
            return Code(one_line(text)) if one_line(text).strip() else Text(one_line(text))
        case Link(label, url):
            label, address = one_line(label), safe_url(url)
            return Link(label if label.strip() else address, address) if address else Text(label)
        case Mention(account, name):
            return Mention(account, one_line(name).strip() or one_line(account.user))


def _words_of(span: Span) -> str:
    match span:
        case Link(label):
            return label
        case Mention(name=name):
            return name
        case _:
            return span.text
