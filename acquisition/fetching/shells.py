"""Telling a page that scripts have yet to fill from one that is merely short."""

import re

from acquisition.documents import Document
from acquisition.fetching.hops import Reply

THIN_CHARACTERS = 250
THIN_BESIDE_A_MOUNT_POINT = 1000  # an app's header and footer can come to this much
_SEARCHED_BYTES = 500_000

_SCRIPT = re.compile(rb"<script\b([^<>]*+)>(.*?)(?:</script|\Z)", re.I | re.S)
_IS_DATA = re.compile(rb"""type\s*=\s*["']?[\w/+-]{0,30}(?:json|template)""", re.I)
_IS_LOADED = re.compile(rb"\b(?:src\s*=|module\b)", re.I)
_MOUNT_POINT = re.compile(
    rb"""<(?:div|main|section)\s[^<>]{0,200}?\bid=["']?_{0,3}"""
    rb"""(?:root|app|next|nuxt|gatsby|svelte|swagger-ui|redoc(?:-container)?)["'\s>][^<]{0,200}</"""
    rb"""|<(?:app-root|redoc|rapi-doc)\b""",
    re.I,
)
_GETS_CONTENT = re.compile(
    rb"\bfetch\s*\(|XMLHttpRequest|WebSocket|document\.write|createElement|insertAdjacent|attachShadow"
    rb"|\blocation(?:\.href)?\s*=[^=]|\blocation\.(?:replace|assign)"
)
_EMPTY_CONTAINER = re.compile(
    rb"<(div|main|section|article|p|span|ul|tbody)\s[^<>]{0,200}>\s{0,200}</\1>", re.I
)
_PLACEHOLDER = re.compile(
    r"^\W*(?:loading|please wait|redirecting|جار[يٍ]? التحميل)(?:[^\n]{0,30}(?:\.\.\.|…)|\W*)$"
    r"|(?:enable|turn on|requires?|needs?|without) javascript"
    r"|javascript (?:is|must be) (?:\w+abled|required)",
    re.I | re.M,
)


def may_be_a_shell(reply: Reply, document: Document | None) -> bool:
    return is_html(reply) and len(document.text if document else "") < THIN_BESIDE_A_MOUNT_POINT


def needs_scripts(reply: Reply, document: Document | None) -> bool:
    """Of a page that `may_be_a_shell`. It searches the markup, so call it off the event loop."""
    text = document.text if document else ""
    markup = reply.body.content[:_SEARCHED_BYTES]
    scripts = [(tag, code) for tag, code in _SCRIPT.findall(markup) if not _IS_DATA.search(tag)]
    if not scripts:
        return False
    if not text or _PLACEHOLDER.search(text) or _MOUNT_POINT.search(markup):
        return True
    return len(text) < THIN_CHARACTERS and (
        any(_IS_LOADED.search(tag) or _GETS_CONTENT.search(code) for tag, code in scripts)
        or bool(_EMPTY_CONTAINER.search(markup))
    )


def is_placeholder(document: Document) -> bool:
    """It says only that something is on its way."""
    prose = [block.text for block in document.blocks if block.kind != "heading"]
    return bool(prose) and all(len(text) < THIN_CHARACTERS and _PLACEHOLDER.search(text) for text in prose)


def is_html(reply: Reply) -> bool:
    return "html" in reply.media_type or not reply.media_type
