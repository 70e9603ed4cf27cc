"""The few fields that we read of Telegram's JSON.

The SDK's own types insist on every field of its API version, and fail a whole batch of updates for one
odd value. These ask only for what we cannot do without.
"""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from config.addresses import Address

PLATFORM = "telegram"
# Telegram remembers the last list that it was given, so every request states it.
UPDATE_KINDS = ("message", "channel_post", "callback_query")
_GENERAL_TOPIC = "1"


def address(chat: int, topic: int | None = None) -> Address:
    return Address(PLATFORM, str(chat), str(topic) if topic else None)


def chat_id(address: Address) -> str:
    """A private chat has the id of its person."""
    return address.person or address.chat


def topic_id(address: Address) -> int | None:
    """Links to the General topic show the id 1, but a message gets there by naming no topic."""
    return int(address.topic) if address.topic and address.topic != _GENERAL_TOPIC else None


class Wire(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, serialize_by_alias=True)


class User(Wire):
    id: int
    is_bot: bool = False
    first_name: str = ""
    last_name: str = ""
    username: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.username or str(self.id)


class Permissions(Wire):
    can_send_messages: bool | None = None
    can_send_documents: bool | None = None


class Chat(Wire):
    id: int
    type: str = ""
    title: str = ""
    username: str = ""
    is_forum: bool = False
    permissions: Permissions = Permissions()


class Membership(Permissions):
    status: str
    is_member: bool = True
    can_post_messages: bool | None = None


class Entity(Wire):
    type: str
    offset: int
    length: int
    url: str = ""
    user: User | None = None


class File(Wire):
    """A document, one size of a photo, or the answer of `getFile`."""

    file_id: str = ""
    file_name: str = ""
    mime_type: str | None = None
    file_size: int | None = None
    file_path: str = ""


class Present(Wire):
    """An object that matters only by being there."""


class Message(Wire):
    message_id: int
    chat: Chat
    author: Annotated[User | None, Field(alias="from")] = None
    sender_chat: Chat | None = None
    message_thread_id: int | None = None
    is_topic_message: bool = False
    is_automatic_forward: bool = False
    forward_origin: Present | None = None
    forum_topic_created: Present | None = None
    reply_to_message: "Message | None" = None
    text: str = ""
    entities: tuple[Entity, ...] = ()
    caption: str = ""
    caption_entities: tuple[Entity, ...] = ()
    document: File | None = None
    photo: tuple[File, ...] = ()
    media_group_id: str | None = None
    migrate_to_chat_id: int | None = None
    migrate_from_chat_id: int | None = None


class CallbackQuery(Wire):
    id: str
    author: Annotated[User, Field(alias="from")]
    message: Message | None = None
    data: str = ""


class Update(Wire):
    update_id: int
    message: Message | None = None
    channel_post: Message | None = None
    callback_query: CallbackQuery | None = None

    @property
    def posted(self) -> Message | None:
        return self.message or self.channel_post


class WebhookInfo(Wire):
    url: str = ""
    pending_update_count: int = 0
    last_error_date: int = 0
    last_error_message: str = ""
