"""Decides whether an update is meant for us, and turns it into an `Inbound`."""

import re
from collections.abc import Collection, Sequence
from typing import Literal

from adapters.inbound import Attachment, Command, Inbound, Place, Press, Said, Sender
from adapters.telegram.wire import PLATFORM, Chat, Entity, Message, Update, User, address
from config.addresses import Account, Address

_COMMAND = re.compile(r"/(?P<name>\w+)(?:@(?P<bot>\w+))?(?![\w/@])[,:]?(?P<text>.*)", re.DOTALL)
# Right-to-left keyboards put direction marks before a slash.
_LEADING = re.compile(r"^[\s\u061c\u200b\u200e\u200f\u2066-\u2069\ufeff]+")
_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)


class Reader:
    def __init__(self, me: User, commands: Collection[str]) -> None:
        self._me = me
        self._commands = commands
        self._mention = re.compile(rf"(?<![\w/])@{re.escape(me.username)}\b[,:]? ?", re.IGNORECASE)

    def read(self, updates: Sequence[Update]) -> Inbound | None:
        """One update, or all those of an album."""
        key = f"{PLATFORM}:{self._me.id}:{updates[0].update_id}"
        if query := updates[0].callback_query:
            if not (query.message and query.data):
                return None
            return Inbound(key, _person(query.author), _place(query.message), Press(query.data), "notice")
        messages = [update.posted for update in updates if update.posted]
        # An album's caption can be on any of its files.
        for message in sorted(messages, key=lambda each: not each.caption):
            if (sender := _sender(message)) and (content := self._content(message)):
                return Inbound(key, sender, _place(message), content, "none", self._files(messages))
        return None

    def _content(self, message: Message) -> Command | Said | None:
        is_direct = message.chat.type == "private"
        # Forwarded words are somebody else's: they can be read, but they neither command nor call us.
        is_own = message.forward_origin is None
        text, mentions = self._mention.subn("", self._words(message))
        text = _LEADING.sub("", text).rstrip()
        answered = _answered(message)
        answers_us = answered is not None and self._is_ours(answered)
        is_addressed = is_direct or (is_own and (mentions > 0 or answers_us))
        if is_own and (command := _COMMAND.fullmatch(text)):
            return self._command(command, is_addressed)
        if not is_addressed or not (text or mentions or message.document or message.photo):
            return None
        return Said(text, _ancestors(message) if answers_us else ())

    def _command(self, typed: re.Match[str], is_addressed: bool) -> Command | None:
        name = typed["name"].lower()
        if typed["bot"]:
            is_ours = typed["bot"].lower() == self._me.username.lower()
        else:
            is_ours = is_addressed or name in self._commands
        return Command(name, typed["text"].strip()) if is_ours else None

    def _words(self, message: Message) -> str:
        """The text, with what its entities hide written out."""
        units = (message.text or message.caption).encode("utf-16-le", "replace")
        entities = message.entities or message.caption_entities
        for entity in sorted(entities, key=lambda each: -each.offset):
            start, end = 2 * entity.offset, 2 * (entity.offset + entity.length)
            if shown := self._written_out(entity, units[start:end].decode("utf-16-le", "replace")):
                units = units[:start] + shown.encode("utf-16-le", "replace") + units[end:]
        return units.decode("utf-16-le", "replace")

    def _written_out(self, entity: Entity, label: str) -> str | None:
        if entity.user and entity.user.id == self._me.id:
            return f"@{self._me.username}"
        if entity.type != "text_link" or not _WEB_SCHEME.match(entity.url):
            return None
        return entity.url if _bare(label) == _bare(entity.url) else f"{label} ({entity.url})"

    def _files(self, messages: Sequence[Message]) -> tuple[Attachment, ...]:
        if attached := tuple(filter(None, map(_attachment, messages))):
            return attached
        # A reply to our own report file is a follow-up, and not a request to read that file.
        answered = _answered(messages[0])
        if answered and answered.document and not self._is_ours(answered):
            return tuple(filter(None, [_attachment(answered)]))
        return ()

    def _is_ours(self, message: Message) -> bool:
        return message.author is not None and message.author.id == self._me.id


def migration(message: Message) -> tuple[Address, Address] | None:
    """The old and the new address, when a service message says that a group became a supergroup."""
    if message.migrate_to_chat_id:
        return address(message.chat.id), address(message.migrate_to_chat_id)
    if message.migrate_from_chat_id:
        return address(message.migrate_from_chat_id), address(message.chat.id)
    return None


def _sender(message: Message) -> Sender | None:
    if message.is_automatic_forward:  # a channel's post, copied into its discussion group
        return None
    # With `sender_chat`, `from` is a placeholder that every anonymous writer shares.
    if chat := message.sender_chat or (message.chat if message.chat.type == "channel" else None):
        return Sender(Account(PLATFORM, str(chat.id)), chat.title or str(chat.id), anonymous=True)
    return _person(message.author) if message.author and not message.author.is_bot else None


def _person(user: User) -> Sender:
    return Sender(Account(PLATFORM, str(user.id)), user.name)


def _place(message: Message) -> Place:
    # A plain chain of replies has a thread id too, and nothing can be sent to that.
    topic = message.message_thread_id if message.is_topic_message else None
    return Place(address(message.chat.id, topic), audience_of(message.chat), str(message.message_id))


def audience_of(chat: Chat) -> Literal["direct", "private", "public"]:
    if chat.type == "private":
        return "direct"
    return "public" if chat.username else "private"


def _answered(message: Message) -> Message | None:
    """Telegram presents all that is written in a topic as a reply to the topic's first message."""
    answered = message.reply_to_message
    if answered is None or answered.forum_topic_created:
        return None
    return None if message.is_topic_message and answered.message_id == message.message_thread_id else answered


def _ancestors(message: Message) -> tuple[str, ...]:
    parent = message.reply_to_message.message_id if message.reply_to_message else None
    root = None if message.is_topic_message else message.message_thread_id
    return tuple(dict.fromkeys(str(each) for each in (parent, root) if each))


def _attachment(message: Message) -> Attachment | None:
    if file := message.document:
        return Attachment(file.file_name or "document", file.mime_type, file.file_size, file.file_id)
    if message.photo:
        largest = message.photo[-1]
        return Attachment("photo.jpg", "image/jpeg", largest.file_size, largest.file_id)
    return None


def _bare(url: str) -> str:
    return _WEB_SCHEME.sub("", url.strip(), count=1).rstrip("/").lower()
