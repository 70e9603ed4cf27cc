"""A neutral message as Block Kit. Rich text holds no markup, so no text can pass for any."""

import re
from typing import Any

from adapters.inbound import Prompt
from adapters.layout import ChatBlock, Group, split
from adapters.message import (
    Bullets,
    Button,
    Code,
    CodeBlock,
    Heading,
    Link,
    Mention,
    Message,
    Paragraph,
    Span,
    Spans,
    Text,
)
from adapters.outbound import Part
from adapters.slack.markup import escape
from adapters.text import plain_text, shortened, utf16_length

Json = dict[str, Any]

NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}
ANSWER_FIELD = "answer"

_TEXT_LIMIT = 4000  # an edit's, which is the lower
_URL_LIMIT = 3000
_BLOCK_LIMIT = 50
_BUTTONS_IN_ROW = 25
_BUTTON_LABEL_LIMIT = 75
_TITLE_LIMIT = 24
_FIELD_LABEL_LIMIT = 2000
_NOTHING = "…"
_STYLES = {"strong": "bold", "emphasis": "italic"}
_FALLBACK_LINK = re.compile(r"<http[^|]*\|([^>]*)>")
_USER_ID = re.compile(r"[UW][A-Z0-9]+")


def render(message: Message) -> list[Part]:
    rows = _button_rows(message.buttons)

    def fits(group: Group) -> bool:
        urls = [s.url for block in group for line in _lines(block) for s in line if isinstance(s, Link)]
        return (
            len(group) + len(rows) <= _BLOCK_LIMIT
            and utf16_length(_fallback(group)) <= _TEXT_LIMIT
            and all(len(url) <= _URL_LIMIT for url in urls)
        )

    *earlier, last = split(message.blocks, fits) or [(Paragraph((Text(_NOTHING),)),)]
    return [*(_part(group, []) for group in earlier), _part(last, rows)]


def without_links(part: Part) -> Part:
    """For an edit, which has no way to switch previews off. Each address stays, as text."""

    def unlinked(node: Json) -> Json:
        if node["type"] == "link":
            words = node["url"] if node["text"] == node["url"] else f"{node['text']} ({node['url']})"
            return {"type": "text", "text": words}
        return {**node, "elements": list(map(unlinked, node["elements"]))} if "elements" in node else node

    text = _FALLBACK_LINK.sub(r"\1", part.body["text"])
    return Part({"text": text, "blocks": list(map(unlinked, part.body["blocks"]))})


def modal(prompt: Prompt, *, submit: str, memo: str) -> Json:
    """`memo` comes back with the submission."""
    field = {
        "type": "input",
        "block_id": ANSWER_FIELD,
        "label": _label(prompt.label, _FIELD_LABEL_LIMIT),
        "element": {"type": "plain_text_input", "action_id": ANSWER_FIELD, "multiline": True},
    }
    return {
        "type": "modal",
        "callback_id": prompt.button,
        "private_metadata": memo,
        "title": _label(prompt.title, _TITLE_LIMIT),
        "submit": _label(submit, _TITLE_LIMIT),
        "blocks": [field],
    }


def _part(group: Group, rows: list[Json]) -> Part:
    blocks = [{"type": "rich_text", "elements": [_rich_text(block)]} for block in group]
    return Part({"text": _fallback(group), "blocks": [*blocks, *rows]})


def _lines(block: ChatBlock) -> tuple[Spans, ...]:
    match block:
        case Heading(text):
            return ((Text(text, "strong"),),)
        case CodeBlock(text):
            return ((Text(text),),)
        case Paragraph(spans):
            return (spans,)
        case Bullets(items):
            return items


def _rich_text(block: ChatBlock) -> Json:
    lines = [{"type": "rich_text_section", "elements": list(map(_element, line))} for line in _lines(block)]
    match block:
        case Bullets():
            return {"type": "rich_text_list", "style": "bullet", "elements": lines}
        case CodeBlock():
            return {**lines[0], "type": "rich_text_preformatted"}
        case _:
            return lines[0]


def _element(span: Span) -> Json:
    match span:
        case Link(label, url):
            return {"type": "link", "url": url, "text": label}
        case Mention(account) if _is_on_slack(span):
            return {"type": "user", "user_id": account.user}
        case Code(text):
            return {"type": "text", "text": text, "style": {"code": True}}
        case Text(text, style) if style in _STYLES:
            return {"type": "text", "text": text, "style": {_STYLES[style]: True}}
        case _:
            return {"type": "text", "text": plain_text([span])}


def _fallback(group: Group) -> str:
    """What notifications, search and screen readers get in place of the blocks."""
    return "\n".join(
        ("• " if isinstance(block, Bullets) else "") + "".join(map(_marked_up, line))
        for block in group
        for line in _lines(block)
    )


def _marked_up(span: Span) -> str:
    match span:
        case Link(label, url):
            return f"<{escape(url)}|{escape(label)}>"
        case Mention(account) if _is_on_slack(span):
            return f"<@{account.user}>"
        case _:
            return escape(plain_text([span]))


def _is_on_slack(mention: Mention) -> bool:
    return mention.account.platform == "slack" and bool(_USER_ID.fullmatch(mention.account.user))


def _button_rows(buttons: tuple[Button, ...]) -> list[Json]:
    elements = [
        {
            "type": "button",
            "action_id": f"button-{position}",
            "value": button.id,
            "text": _label(button.label, _BUTTON_LABEL_LIMIT),
            **({} if button.style == "plain" else {"style": button.style}),
        }
        for position, button in enumerate(buttons)
    ]
    starts = range(0, len(elements), _BUTTONS_IN_ROW)
    return [{"type": "actions", "elements": elements[start : start + _BUTTONS_IN_ROW]} for start in starts]


def _label(text: str, limit: int) -> Json:
    return {"type": "plain_text", "text": shortened(text, limit) or _NOTHING, "emoji": False}
