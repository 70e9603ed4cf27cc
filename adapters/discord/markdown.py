"""Writes blocks in Discord's Markdown, so that text stays text, and undoes the markup of what people type."""

import re
from collections.abc import Iterator

import regex

from adapters.layout import ChatBlock, Group
from adapters.message import Bullets, Code, CodeBlock, Heading, Link, Mention, Paragraph, Span, Spans, Text
from adapters.text import between_markers, merged
from config.addresses import Account

_MARKERS = {"plain": "", "strong": "**", "emphasis": "*"}
_SEPARATOR = "\u200b"
_NEEDS_ESCAPE = regex.compile(
    r"""
      [\\*_~|`\[\]<@]
    | (?<=^[^\S\n]*)[-+>\#] | (?<=^[^\S\n]*\d+)\.(?!\S)  # lists, quotes and headings
    | (?<=\]|\A)\(                                       # the second half of a masked link
    | :(?=/|[\w+-]+:|\Z)                                 # addresses and :emoji:
    | (?<=discord(?:app)?)\.                             # invitations unfurl even without a scheme
    """,
    regex.VERBOSE | regex.MULTILINE | regex.IGNORECASE,
)
# Escapes do not work in the label of a link, and an emoji, mention or address there breaks the link.
_UNFIT_FOR_LABEL = regex.compile(
    r"[*`\\<@]|_.*_|~~|\|\||:/|:[\w+-]+:|discord(?:app)?\.|[\p{Extended_Pictographic}\p{RI}\u20e3]",
    regex.IGNORECASE,
)
_PAIRED_BRACKETS = re.compile(r"(?:[^\[\]]|\[[^\[\]]*\](?!\())*")


def markdown(blocks: Group) -> str:
    # A heading brings its own margin.
    return "".join(_block(each) + ("\n" if isinstance(each, Heading) else "\n\n") for each in blocks).strip()


def is_mentionable(account: Account) -> bool:
    return account.platform == "discord" and account.user.isdecimal()


def without_markup(typed: str) -> str:
    """A picked person, role or channel becomes its id as we write it, and `<address>` the address."""
    typed = re.sub(r"<(?:@[!&]?|#)(\d+)>", r"discord:\1", typed)
    typed = re.sub(r"<a?(:\w+:)\d+>", r"\1", typed)
    return re.sub(r"<(https?://[^\s<>]+)>", r"\1", typed).strip()


def words_of(written: str) -> str:
    """Roughly what `markdown` was given, less the mentions: good enough for the name of a thread."""
    markup = r"\\(\W|_)|\[([^\n]*?)\]\(<[^>]*>\)|<@[!&]?\d+>|[*`]|^(?:#+|-) "
    bare = re.sub(markup, lambda match: match[1] or match[2] or "", written, flags=re.MULTILINE)
    return " ".join(bare.split())


def _block(block: ChatBlock) -> str:
    match block:
        case Heading(text):
            # Discord drops the hash that ends a heading such as "C#".
            return _styled(Text(text, "strong")) if text.rstrip().endswith("#") else f"### {_escaped(text)}"
        case Paragraph(spans):
            return _line(spans)
        case Bullets(items):
            return "\n".join("- " + _line(item).strip().replace("\n", "\n  ") for item in items)
        case CodeBlock(text):
            return f"```\n{_with_runs_broken(text, '``')}\n```"


def _line(spans: Spans) -> str:
    # Text is merged before it is escaped, or two harmless halves could meet as markup.
    return "".join(map(_span, merged(_expressible(spans))))


def _expressible(spans: Spans) -> Iterator[Span]:
    """What Discord cannot show as it was meant becomes plain text."""
    ends_in_style = False
    for span in spans:
        match span:
            case Text(text) if ends_in_style and text[:1].strip():
                span = Text(text)  # two styles that touch would read as a third
            case Mention(account, name) if not is_mentionable(account):
                span = Text(name)
            case Link(label, url) if label != url and not _can_be_label(label):
                yield Text(f"{label} ")
                span = Link(url, url)
        ends_in_style = isinstance(span, Text) and span.style != "plain" and bool(span.text[-1:].strip())
        yield span


def _can_be_label(text: str) -> bool:
    return not _UNFIT_FOR_LABEL.search(text) and bool(_PAIRED_BRACKETS.fullmatch(text))


def _span(span: Span) -> str:
    match span:
        case Text():
            return _styled(span)
        case Code(text):
            return f"`` {_with_runs_broken(text, '`')} ``" if "`" in text else f"`{text}`"
        case Link(label, url):
            return f"<{url}>" if label == url else f"[{label}](<{url}>)"
        case Mention(account):
            return f"<@{account.user}>"


def _styled(span: Text) -> str:
    return between_markers(_escaped(span.text), _MARKERS[span.style])


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(r"\\\g<0>", text)


def _with_runs_broken(code: str, longest: str) -> str:
    """Nothing escapes a backtick in code, so a run that would close it is parted by a zero-width space."""
    return re.sub(f"{longest}(?=`)", longest + _SEPARATOR, code)
