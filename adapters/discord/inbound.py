"""Reads interactions and messages into neutral values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from discord import InteractionType, MessageFlags, MessageType

from adapters.commands import CommandSpec
from adapters.discord.commands import Invocation
from adapters.discord.markdown import without_markup
from adapters.discord.transport import Json
from adapters.inbound import Attachment, Command, Inbound, Place, Press, Said, Sender
from config.addresses import Account

_WRITTEN_BY_HAND = (MessageType.default.value, MessageType.reply.value)
_FORWARD = 1


def from_interaction(interaction: Json, place: Place, declared: Sequence[CommandSpec]) -> Inbound:
    key, sender, data = (
        f"discord:interaction:{interaction['id']}",
        sender_of(interaction),
        interaction["data"],
    )
    if interaction["type"] == InteractionType.application_command.value:
        invocation = Invocation.read(data)
        files = tuple(_attachment(data["resolved"]["attachments"][each]) for each in invocation.files)
        return Inbound(key, sender, place, invocation.command(declared), "message", files)
    is_form = interaction["type"] == InteractionType.modal_submit.value
    press = Press(data["custom_id"], next(_typed_into(data), "") if is_form else None)
    pressed = interaction.get("message") or {}
    if "id" in pressed and not (pressed.get("flags") or 0) & MessageFlags.ephemeral.flag:
        place = _under(pressed, place)
    return Inbound(key, sender, place, press, "message")


def is_meant_for(bot: str, message: Json) -> bool:
    author = message.get("author") or {}
    is_by_machine = author.get("bot") or author.get("system") or message.get("webhook_id")
    if is_by_machine or str(author.get("id")) == bot or message.get("type", 0) not in _WRITTEN_BY_HAND:
        return False
    if any(str(each["id"]) == bot for each in message.get("mentions") or ()):
        return True
    answered = (message.get("referenced_message") or {}).get("author") or {}
    is_addressed = not message.get("guild_id") or str(answered.get("id")) == bot
    # Discord blanks a reply whose mention was switched off, and a sticker has no text either.
    return is_addressed and bool(message.get("content") or message.get("attachments"))


def from_message(message: Json, place: Place, bot: str, declared: Sequence[CommandSpec]) -> Inbound:
    text = without_markup(re.sub(rf" *<@!?{bot}>[,:]? *", " ", message.get("content") or ""))
    content = _pasted_command(text, declared) or Said(text, _replies_to(message, place))
    files = tuple(_attachment(each) for each in message.get("attachments") or ())
    key = f"discord:message:{message['id']}"
    return Inbound(key, sender_of(message), _under(message, place), content, "none", files)


def sender_of(event: Json) -> Sender:
    member = event.get("member") or {}
    user = event.get("author") or member.get("user") or event["user"]
    name = member.get("nick") or user.get("global_name") or user.get("username") or str(user["id"])
    groups = [event["guild_id"], *(member.get("roles") or ())] if event.get("guild_id") else []
    return Sender(Account("discord", str(user["id"])), name, tuple(f"discord:{each}" for each in groups))


def _under(message: Json, place: Place) -> Place:
    """In a thread, an answer is already where it belongs."""
    return place if place.address.topic else replace(place, thread=str(message["id"]))


def _pasted_command(text: str, declared: Sequence[CommandSpec]) -> Command | None:
    """A command that was pasted, not picked from Discord's menu, arrives as a message."""
    command = Command.spelt_in(text)
    return command if command and any(each.name == command.name for each in declared) else None


def _replies_to(message: Json, place: Place) -> tuple[str, ...]:
    reference = message.get("message_reference") or {}
    answered = None if reference.get("type") == _FORWARD else reference.get("message_id")
    # A thread has the id of the message that it was started from.
    return tuple(dict.fromkeys(str(each) for each in (answered, place.address.topic) if each))


def _typed_into(component: Json) -> Iterator[str]:
    """A form's field comes back inside a row or inside a label."""
    if isinstance(component.get("value"), str):
        yield component["value"]
    for child in (*(component.get("components") or ()), component.get("component")):
        if child:
            yield from _typed_into(child)


def _attachment(file: Json) -> Attachment:
    media_type = (file.get("content_type") or "").partition(";")[0].strip()
    return Attachment(file["filename"], media_type or None, file.get("size"), file["url"])
