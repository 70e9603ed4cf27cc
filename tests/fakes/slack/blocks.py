"""Reads a message as Slack would show it, and refuses what Slack would refuse."""

import re

from adapters.inbound import Prompt
from tests.fakes.chat import Seen, SeenButton, SeenLink

_BRACKETED = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_BARE_URL = re.compile(r"https?://[^\s<>]+")
_BARE_MENTION = re.compile(r"@(?:here|channel|everyone)\b")


class Breach(Exception):
    """The bot broke one of Slack's rules. `code` is Slack's answer."""

    def __init__(self, code, detail):
        super().__init__(f"{code}: {detail}")
        self.code = code


def require(holds, detail, code="invalid_blocks"):
    if not holds:
        raise Breach(code, detail)


def units(text):
    return len(text.encode("utf-16-le")) // 2


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def unescaped(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def as_sent_by_a_client(text):
    return _BARE_URL.sub(lambda url: f"<{url[0]}>", escaped(text))


def read_message(arguments):
    """With blocks, `text` is not shown, but it can still notify people and unfurl."""
    text, blocks = arguments.get("text") or "", arguments.get("blocks") or []
    require(text or blocks, "neither text nor blocks", "no_text")
    require(units(text) <= 4000, f"{units(text)} characters of text", "msg_too_long")
    require(len(blocks) <= 50, f"{len(blocks)} blocks")

    fallback = _read_mrkdwn(text)
    seen = together(map(_read_block, blocks)) if blocks else fallback
    bare_mentions = _BARE_MENTION.findall(text) if arguments.get("link_names") else ()
    seen.mentions += (*(who for who in fallback.mentions if who not in seen.mentions), *bare_mentions)
    if (arguments.get("unfurl_links"), arguments.get("unfurl_media")) != (False, False):
        bare_urls = () if arguments.get("parse") == "none" else _BARE_URL.findall(text)
        seen.previews = tuple({*(link.url for link in seen.links + fallback.links), *bare_urls})
    return seen


def read_modal(view):
    require(view["type"] == "modal", "not a modal", "invalid_arguments")
    require(len(view.get("private_metadata", "")) <= 3000, "private_metadata", "invalid_arguments")
    require(len(view.get("callback_id", "")) <= 255, "callback_id", "invalid_arguments")
    _plain_text(view["submit"], 24)
    [field] = view["blocks"]
    require((field["type"], field["element"]["type"]) == ("input", "plain_text_input"), "not a text field")
    return Prompt(view["callback_id"], _plain_text(view["title"], 24), _plain_text(field["label"], 2000))


def together(pieces, between="\n"):
    pieces = list(pieces)
    tuples = ("links", "mentions", "previews", "code_blocks", "buttons")
    return Seen(
        text=between.join(piece.text for piece in pieces if piece.text),
        **{name: tuple(each for piece in pieces for each in getattr(piece, name)) for name in tuples},
    )


def _read_mrkdwn(text):
    found = [(unescaped(target), unescaped(label)) for target, label in _BRACKETED.findall(text)]
    return Seen(
        text=unescaped(_BRACKETED.sub(lambda match: match[2] or match[1], text)),
        links=tuple(SeenLink(label or target, target) for target, label in found if target[:1] not in "@!#"),
        mentions=tuple(
            target.removeprefix("@").replace("!", "@") for target, _ in found if target[:1] in "@!"
        ),
    )


def _read_block(block):
    require(block["type"] in ("rich_text", "actions"), f"this fake cannot read a {block['type']} block")
    elements = _elements(block)
    if block["type"] == "rich_text":
        return together(map(_read_rich_text, elements))
    require(len(elements) <= 25, f"{len(elements)} buttons in a row")
    require(len({each["action_id"] for each in elements}) == len(elements), "an action_id is used twice")
    return Seen(buttons=tuple(map(_read_button, elements)))


def _read_rich_text(node):
    if node["type"] == "rich_text_list":
        require(node["style"] in ("bullet", "ordered"), "a list without a style")
        require({each["type"] for each in _elements(node)} == {"rich_text_section"}, "a list of no sections")
        return together(map(_read_rich_text, node["elements"]))
    require(node["type"] in ("rich_text_section", "rich_text_preformatted"), node["type"])
    seen = together(map(_read_span, _elements(node)), between="")
    if node["type"] == "rich_text_preformatted":
        seen.code_blocks = (seen.text,)
    return seen


def _read_span(span):
    require(set(span.get("style", ())) <= {"bold", "italic", "strike", "code"}, "an unknown style")
    if span["type"] == "user":
        require(re.fullmatch(r"[UW][A-Z0-9]+", span["user_id"]), "a malformed user id")
        return Seen(text=f"@{span['user_id']}", mentions=(span["user_id"],))
    require(span["type"] in ("text", "link") and span["text"], f"an empty or unknown {span['type']}")
    if span["type"] == "text":
        return Seen(text=span["text"])
    require(_BARE_URL.fullmatch(span["url"]) and len(span["url"]) <= 3000, "a malformed or long URL")
    return Seen(text=span["text"], links=(SeenLink(span["text"], span["url"]),))


def _read_button(button):
    require(button["type"] == "button" and button.get("style") in (None, "primary", "danger"), "no button")
    require(0 < len(button["value"]) <= 2000 and len(button["action_id"]) <= 255, "a button's payload")
    return SeenButton(_plain_text(button["text"], 75), button["value"])


def _plain_text(label, limit):
    require(label["type"] == "plain_text" and 0 < units(label["text"]) <= limit, f"a label past {limit}")
    return label["text"]


def _elements(node):
    require(node["elements"], f"an empty {node['type']}")
    return node["elements"]
