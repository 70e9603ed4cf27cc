"""A message as the bodies of Discord messages, and a prompt as a modal."""

from collections.abc import Sequence
from typing import TypeVar

from discord import ButtonStyle, ComponentType, MessageFlags, TextStyle

from adapters.discord.markdown import is_mentionable, markdown
from adapters.discord.transport import Json
from adapters.inbound import Prompt
from adapters.layout import Group, spans_in, split
from adapters.message import Button, Mention, Message
from adapters.outbound import Part
from adapters.text import shortened, utf16_length

T = TypeVar("T")

_MAX_CONTENT = 2000
_MAX_MENTIONS = 100
_MAX_BUTTON_LABEL = 80
_MAX_MODAL_LABEL = 45
_BUTTONS_IN_ROW = 5
_ROWS_IN_MESSAGE = 5
_STYLES = {"plain": ButtonStyle.secondary, "primary": ButtonStyle.primary, "danger": ButtonStyle.danger}
_IN_PLACE_OF_NOTHING = "…"


def render(message: Message) -> list[Part]:
    *earlier, last = split(message.blocks, _fits) or [()]
    rows = [_row([_button(each) for each in row]) for row in _batches(message.buttons, _BUTTONS_IN_ROW)]
    first_rows, *more_rows = _batches(rows, _ROWS_IN_MESSAGE) or [[]]
    return [
        *(_part(group, []) for group in earlier),
        _part(last, first_rows),
        *(_part((), each) for each in more_rows),
    ]


def modal(prompt: Prompt) -> Json:
    field = {
        "type": ComponentType.text_input.value,
        "custom_id": "text",
        "style": TextStyle.paragraph.value,
        "label": shortened(prompt.label, _MAX_MODAL_LABEL),
    }
    title = shortened(prompt.title, _MAX_MODAL_LABEL)
    return {"custom_id": prompt.button, "title": title, "components": [_row([field])]}


def _part(group: Group, rows: Sequence[Json]) -> Part:
    """Every field is always there, since an edit keeps or parses afresh whatever it leaves out."""
    return Part(
        {
            "content": markdown(group) or _IN_PLACE_OF_NOTHING,
            "components": list(rows),
            "allowed_mentions": {"parse": [], "users": _mentioned(group), "replied_user": False},
            "flags": MessageFlags.suppress_embeds.flag,
        }
    )


def _fits(group: Group) -> bool:
    return utf16_length(markdown(group)) <= _MAX_CONTENT and len(_mentioned(group)) <= _MAX_MENTIONS


def _mentioned(group: Group) -> list[str]:
    accounts = {span.account for span in spans_in(group) if isinstance(span, Mention)}
    return sorted(account.user for account in accounts if is_mentionable(account))


def _button(button: Button) -> Json:
    return {
        "type": ComponentType.button.value,
        "style": _STYLES[button.style].value,
        "label": shortened(button.label, _MAX_BUTTON_LABEL) or _IN_PLACE_OF_NOTHING,
        "custom_id": button.id,
    }


def _row(components: list[Json]) -> Json:
    return {"type": ComponentType.action_row.value, "components": components}


def _batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
