"""Reads the four kinds of payload that people cause: a command, a message, a press and a form."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from adapters.inbound import Attachment, Command, Inbound, Place, Press, Said, Sender
from adapters.slack.fields import Fields
from adapters.slack.markup import as_typed, without_mention
from adapters.slack.render import ANSWER_FIELD
from config.addresses import Account, Address

Audience = Literal["direct", "private", "public"]

_WRITTEN_BY_HAND = ("", "file_share", "thread_broadcast")
_AUDIENCES: dict[str, Audience] = {"im": "direct", "mpim": "private", "group": "private"}
_OPENING_MENTION = re.compile(r"\s*<@(\w+)")


@dataclass(frozen=True)
class Arrival:
    """An `Inbound` whose audience may still have to be asked for, with the handles for answering it."""

    key: str
    sender: Sender
    channel: str
    content: Command | Said | Press
    audience: Audience | None = None
    thread: str | None = None
    shown_in_thread: str | None = None
    """Where the sender is looking, and so where an answer for them alone must appear."""
    reply: Literal["message", "none"] = "message"
    attachments: tuple[Attachment, ...] = ()
    response_url: str = ""
    trigger: str = ""

    def inbound(self, audience: Audience) -> Inbound:
        place = Place(Address("slack", self.channel), audience, self.thread)
        return Inbound(f"slack:{self.key}", self.sender, place, self.content, self.reply, self.attachments)

    @property
    def memo(self) -> str:
        """For a form to bring back, since its submission does not say where it was opened."""
        return json.dumps({"channel": self.channel, "thread": self.thread, "shown": self.shown_in_thread})


def read_command(body: Fields) -> Arrival | None:
    user, channel, trigger = body.text("user_id"), body.text("channel_id"), body.text("trigger_id")
    if not (user and channel and trigger):
        return None
    name = body.text("channel_name")
    return Arrival(
        key=f"{body.text('team_id')}:{trigger}",
        sender=_sender(user, body.text("user_name"), body.text("team_id")),
        channel=channel,
        content=Command(body.text("command").removeprefix("/").lower(), as_typed(body.text("text"))),
        audience="private" if name == "privategroup" or name.startswith("mpdm-") else None,
        response_url=body.text("response_url"),
        trigger=trigger,
    )


def read_message(body: Fields, bot: str | None, commands: Collection[str]) -> Arrival | None:
    event = body["event"]
    user, channel, posted = event.text("user"), event.text("channel"), event.text("ts")
    bot = bot or body.first("authorizations").text("user_id") or _addressee(event)
    if not (user and channel and posted) or user in (bot, "USLACKBOT") or not _is_meant_for_us(event):
        return None
    root = event.text("thread_ts") if event.text("thread_ts") != posted else ""
    profile = event["user_profile"]
    return Arrival(
        key=body.text("event_id") or f"{channel}:{posted}",
        sender=_sender(
            user, profile.text("display_name") or profile.text("real_name"), _home_of_author(body)
        ),
        channel=channel,
        content=_content(as_typed(without_mention(event.text("text"), bot)), root, commands),
        audience=_AUDIENCES.get(event.text("channel_type")),
        thread=root or (None if _is_direct(event) else posted),
        reply="none",
        attachments=tuple(map(_attachment, event.each("files"))),
    )


def read_press(body: Fields) -> Arrival | None:
    action, container = body.first("actions"), body["container"]
    channel = body["channel"].text("id") or container.text("channel_id")
    sender, button = _actor(body), action.text("value")
    if not (sender and channel and button):
        return None
    root = container.text("thread_ts") or body["message"].text("thread_ts")
    pressed = container.text("message_ts")
    return Arrival(
        key=":".join([sender.account.user, button, action.text("action_ts"), body.text("trigger_id")]),
        sender=sender,
        channel=channel,
        content=Press(button),
        # Nothing can be posted under a message that only one person sees.
        thread=root or (None if container.flag("is_ephemeral") else pressed) or None,
        shown_in_thread=root if root and root != pressed else None,
        response_url=body.text("response_url"),
        trigger=body.text("trigger_id"),
    )


def read_form(body: Fields) -> Arrival | None:
    view, sender = body["view"], _actor(body)
    try:
        memo = Fields(json.loads(view.text("private_metadata")))
    except ValueError:
        return None
    form, button = view.text("id") or body.text("trigger_id"), view.text("callback_id")
    if not (sender and form and button and memo.text("channel")):
        return None
    return Arrival(
        key=f"{sender.account.user}:{form}",
        sender=sender,
        channel=memo.text("channel"),
        content=Press(button, view["state"]["values"][ANSWER_FIELD][ANSWER_FIELD].text("value")),
        thread=memo.text("thread") or None,
        shown_in_thread=memo.text("shown") or None,
    )


def _sender(user: str, name: str, workspace: str) -> Sender:
    return Sender(Account("slack", user), name or user, (f"slack:{workspace}",) if workspace else ())


def _actor(body: Fields) -> Sender | None:
    """In a shared channel `team` is the workspace of the app, and only `user` tells the person's own."""
    user = body["user"]
    name, workspace = (
        user.text("username") or user.text("name"),
        user.text("team_id") or body["team"].text("id"),
    )
    return _sender(user.text("id"), name, workspace) if user.text("id") else None


def _home_of_author(body: Fields) -> str:
    """In a shared channel the envelope names our workspace, whoever wrote."""
    named = body["event"].text("user_team") or body["event"].text("team")
    return named or ("" if body.flag("is_ext_shared_channel") else body.text("team_id"))


def _is_direct(event: Fields) -> bool:
    return event.text("channel_type") == "im" or event.text("channel").startswith("D")


def _is_meant_for_us(event: Fields) -> bool:
    if event.text("bot_id") or event["edited"].value or event.text("subtype") not in _WRITTEN_BY_HAND:
        return False
    # A mention in a direct chat can arrive as both events.
    return event.text("type") == ("message" if _is_direct(event) else "app_mention")


def _addressee(event: Fields) -> str:
    """The best guess at the bot's id, while Slack has not told it."""
    opening = _OPENING_MENTION.match(event.text("text"))
    return opening[1] if opening and event.text("type") == "app_mention" else ""


def _content(text: str, root: str, commands: Collection[str]) -> Command | Said:
    """A slash command can neither be given in a thread nor carry files, so a message may spell one out."""
    if (command := Command.spelt_in(text)) and command.name in commands:
        return command
    return Said(text, (root,) if root else ())


def _attachment(file: Fields) -> Attachment:
    """From a shared channel Slack sends only the id."""
    return Attachment(
        name=file.text("name") or file.text("title") or file.text("id"),
        media_type=file.text("mimetype") or None,
        size=file.number("size"),
        handle=private_url(file) or file.text("id"),
    )


def private_url(file: Fields) -> str:
    return file.text("url_private_download") or file.text("url_private")
