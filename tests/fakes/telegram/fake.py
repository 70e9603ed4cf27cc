"""Telegram on loopback, as its people use it. The bot is in privacy mode."""

import itertools
import re
import time
from collections import Counter

from adapters.connection import REQUEST_TIMEOUT
from config.addresses import Account, Address
from config.secrets import Secrets
from config.settings import Settings
from tests.fakes.chat import Event
from tests.fakes.platform import LONG_WAIT, SHORT_WAIT, FakePlatform, Fault
from tests.fakes.telegram.bot_api import BotApi
from tests.fakes.telegram.chats import ANONYMOUS_ADMIN, BOT, Chat, user_json
from tests.fakes.telegram.markup import entities_of
from tests.fakes.telegram.protocol import ApiError, check_update
from tests.fakes.telegram.updates import Queued, Updates

_TOKEN = f"{BOT['id']}:{'loopback-only_' * 2}example"
_TOPIC = 7
_REFUSALS = {
    Fault.SHORT_RATE_LIMIT: ApiError(
        429, f"Too Many Requests: retry after {SHORT_WAIT}", retry_after=SHORT_WAIT
    ),
    Fault.LONG_RATE_LIMIT: ApiError(
        429, f"Too Many Requests: retry after {LONG_WAIT}", retry_after=LONG_WAIT
    ),
    Fault.NO_SUCH_CHAT: ApiError(400, "Bad Request: chat not found"),
    Fault.FORBIDDEN: ApiError(403, "Forbidden: bot was kicked from the supergroup chat"),
    Fault.REVOKED_TOKEN: ApiError(401, "Unauthorized"),
    Fault.BAD_CONTENT: ApiError(400, "Bad Request: can't parse entities: unsupported start tag"),
}


class FakeTelegram(FakePlatform):
    platform = "telegram"
    modes = ("polling", "webhook")
    tokens = (_TOKEN,)
    wrong_token = f"{BOT['id']}:{'never-accepted' * 2}example"
    has_forms = False
    username = BOT["username"]

    admin = Account("telegram", "1001")
    member = Account("telegram", "1002")
    stranger = Account("telegram", "1003")
    public = Address("telegram", "-1001000000001")
    private = Address("telegram", "-1001000000002")
    not_joined = Address("telegram", "-1001000000003")
    topic = Address("telegram", "-1001000000004", str(_TOPIC))
    channel = Address("telegram", "-1001000000005")
    basic_group = Address("telegram", "-4000000006")
    """The one that `migrate` turns into a supergroup."""

    def __init__(self, mode=None, *, gateway_url=None):
        super().__init__(mode, gateway_url=gateway_url)
        self.token = _TOKEN
        self.updates = Updates(self.spawn, _now)
        self.calls = Counter()
        self.menus = {}
        """The commands and their descriptions, by language code."""
        self.files = {}
        self.presses = {}
        self._numbers = itertools.count(100)
        self._chats = {}
        for account in (self.admin, self.member, self.stranger):
            self._add_chat(account.user, "private")
        self._add_chat(self.public.chat, "supergroup", title="Open", username="open_group")
        self._add_chat(self.private.chat, "supergroup", title="Team")
        self._add_chat(self.not_joined.chat, "supergroup", title="Elsewhere", status="left")
        self._add_chat(self.channel.chat, "channel", title="News", status="administrator")
        self._add_chat(self.basic_group.chat, "group", title="Small")
        self._add_chat(self.topic.chat, "supergroup", title="Forum", topics={_TOPIC})

    def routes(self):
        return BotApi(self).routes()

    def environment(self):
        is_called = self.mode == "webhook" and self.gateway_url
        return {
            "TELEGRAM_BOT_TOKEN": _TOKEN,
            "FOOTNOTES_TELEGRAM__API_URL": self.url,
            "FOOTNOTES_TELEGRAM__MODE": self.mode,
        } | ({"FOOTNOTES_SERVER__PUBLIC_URL": self.gateway_url} if is_called else {})

    def adapter(self, clock, *, token=None, timeout=REQUEST_TIMEOUT, secret=None, **sections):
        from adapters.telegram import TelegramAdapter  # a benchmark's fakes need not load the SDK

        own = {
            "telegram": {"api_url": self.url, "mode": self.mode},
            "server": {"public_url": self.gateway_url},
        }
        secrets = Secrets(telegram_bot_token=token or _TOKEN, telegram_webhook_secret=secret)
        return TelegramAdapter(Settings(**own | sections), secrets, clock, timeout=timeout)

    @property
    def connected(self):
        return bool(self._runner and (self.updates.webhook_url or self.updates.is_polled))

    def person(self, number):
        account = Account("telegram", str(2_000_000 + number))
        if int(account.user) not in self._chats:
            self._add_chat(account.user, "private")
        return account

    def make_private(self, chat):
        self.chat(chat).username = ""

    def refusal(self, fault):
        return _REFUSALS[fault].response()

    async def start(self):
        await super().start()
        self.updates.wake()

    async def stop(self):
        await super().stop()
        await self.updates.close()

    # Chats and what they hold

    def chat(self, which):
        """By address or by id. Set its `status` to block, kick, mute or promote the bot."""
        number = int(which.person or which.chat) if isinstance(which, Address) else which
        if number not in self._chats:
            raise _REFUSALS[Fault.NO_SUCH_CHAT]
        return self._chats[number]

    def record(self, chat, topic, parent, content):
        message = {"message_id": next(self._numbers), "date": _now(), "chat": chat.as_json(), **content}
        if answered := chat.messages.get(parent):
            message["reply_to_message"] = {k: v for k, v in answered.items() if k != "reply_to_message"}
            if chat.type == "supergroup":
                message["message_thread_id"] = answered.get("message_thread_id", parent)
        if topic:
            opening = {"message_id": topic, "date": _now(), "chat": chat.as_json(), "from": BOT}
            opening["forum_topic_created"] = {"name": "Research", "icon_color": 0x6FB9F0}
            message = {
                "reply_to_message": opening,
                **message,
                "message_thread_id": topic,
                "is_topic_message": True,
            }
        chat.messages[message["message_id"]] = message
        return message

    def document(self, file):
        self.files[file_id := f"file{next(self._numbers)}"] = file
        described = {"file_name": file.name, "mime_type": file.media_type, "file_size": len(file.content)}
        return {"file_id": file_id, "file_unique_id": file_id, **described}

    def delete(self, message):
        """A `Posted` of the bot's, or the `Event` of a person's message."""
        super().delete(message)
        del self.chat(message.chat).messages[_id_of(message)]

    # What only Telegram's people do

    async def write(self, text, *, user=None, chat=None, **details):
        """Exactly this text, with no suffix or mention added. See `_written` for the details."""
        return await self._written(text, user or self.member, chat or self.public, **details).deliver()

    async def send_update(self, **content):
        """Any update at all, well formed or not."""
        return await self._event([self.updates.numbered(**content)], self.member, self.public).deliver()

    async def migrate(self, *, announce=("migrate_to_chat_id", "migrate_from_chat_id")):
        """Turn the basic group into a supergroup, and return its new address."""
        old = self.chat(self.basic_group)
        new = self._add_chat(old.id - 10**12, "supergroup", title=old.title)
        old.moved_to = new.id
        for field in announce:
            chat, other = (old, new) if field == "migrate_to_chat_id" else (new, old)
            message = self.record(chat, None, None, {"from": user_json(self.admin), field: other.id})
            await self.send_update(message=message)
        return new.address()

    # Building events

    async def _command(self, text, user, chat, files):
        if not chat.person:  # as the menu of commands does in a group
            text = re.sub(r"^/\w+(?![\w@])", rf"\g<0>@{self.username}", text)
        return self._written(text, user, chat, files=files)

    async def _say(self, text, user, chat, files, replying_to, mention):
        text = f"@{self.username} {text}" if mention else text
        return self._written(text, user, chat, files=files, replying_to=replying_to)

    async def _press(self, button, message, user):
        query = {"id": str(next(self._numbers)), "from": user_json(user), "chat_instance": "1"}
        query |= {"data": button.id, "message": message.native["message"]}
        check_update(update := self.updates.numbered(callback_query=query))
        press = self.presses[query["id"]] = self._event([update], user, message.chat)
        return press

    def _written(
        self, text, user, address, *, files=(), replying_to=None, links=None, anonymous=False, extra=None
    ):
        """`links` maps words to the addresses behind them, and `extra` holds further fields of the message.

        Several files make an album with the text on the first, and privacy mode withholds the others.
        """
        chat = self.chat(address)
        author = {"from": user_json(user)}
        if anonymous or chat.type == "channel":
            author = {"sender_chat": chat.as_json()} | ({"from": ANONYMOUS_ADMIN} if anonymous else {})
        album = {"media_group_id": str(next(self._numbers))} if len(files) > 1 else {}
        pieces = [{"document": self.document(file), **album} for file in files] or [{}]
        if text:
            words, entities = ("caption", "caption_entities") if files else ("text", "entities")
            pieces[0] |= {words: text, entities: entities_of(text, links or {})}
        topic, parent = address.topic and int(address.topic), replying_to and _id_of(replying_to)
        messages = [self.record(chat, topic, parent, author | piece | (extra or {})) for piece in pieces]
        kind = "channel_post" if chat.type == "channel" else "message"
        updates = [self.updates.numbered(**{kind: each}) for each in messages if chat.passes_on(each)]
        for update in updates:
            check_update(update)
        return self._event(updates, user, address, str(messages[0]["message_id"]))

    def _event(self, updates, user, chat, message_id=None):
        deliveries = itertools.count()

        async def deliver(event):
            is_repeat = next(deliveries) > 0
            for update in updates:
                is_press = "callback_query" in update
                confirms = event.acknowledge if update is updates[-1] and not is_press else None
                self.updates.add(Queued(update, user if is_press else chat.whole_chat, confirms, is_repeat))

        return Event(deliver, user=user, chat=chat, message_id=message_id)

    def _add_chat(self, number, kind, **details):
        chat = self._chats[int(number)] = Chat(int(number), kind, **details)
        return chat


def _id_of(message):
    return int(message.message_id if isinstance(message, Event) else message.id)


def _now():
    return int(time.time())
