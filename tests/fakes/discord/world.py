"""One server with its people, channels and permissions."""

import base64
import json
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from aiohttp import web

from adapters.discord.invitation import invitation_url
from config.addresses import Address
from config.clock import SystemClock

BOT, SERVER, BOT_ROLE, STAFF_ROLE = (str(900_000_000_000_000_000 + n) for n in range(1, 5))
CATEGORY, PUBLIC, PRIVATE, NOT_JOINED = (str(800_000_000_000_000_000 + n) for n in range(1, 5))
ADMIN, MEMBER, STRANGER = (str(700_000_000_000_000_000 + n) for n in range(1, 4))
TOKEN, WRONG_TOKEN = (
    f"{base64.b64encode(BOT.encode()).decode().rstrip('=')}.Gfake0.{letter * 38}" for letter in "ab"
)

VIEW, SEND, ATTACH, HISTORY, CREATE_THREADS, SEND_IN_THREADS = (1 << bit for bit in (10, 11, 15, 16, 35, 38))
TEXT, DIRECT, PUBLIC_THREAD, PRIVATE_THREAD = 0, 1, 11, 12
_EPOCH_MS = 1_420_070_400_000


class ApiError(Exception):
    def __init__(self, status, code, message):
        self.response = answer({"code": code, "message": message}, status)


def answer(body, status=200, headers=None):
    # discord.py reads JSON only under exactly this type, with no charset.
    return web.Response(
        body=json.dumps(body), status=status, headers={"Content-Type": "application/json", **(headers or {})}
    )


def user(user_id):
    names = {BOT: "footnotes", ADMIN: "admin", MEMBER: "member", STRANGER: "stranger"}
    name = names.get(user_id, f"member{user_id[-4:]}")
    return {"id": user_id, "username": name, "discriminator": "0", "avatar": None, "bot": user_id == BOT}


def member(user_id):
    return {"roles": {BOT: [BOT_ROLE], ADMIN: [STAFF_ROLE]}.get(user_id, []), "flags": 0}


@dataclass
class Channel:
    id: str
    type: int = TEXT
    name: str = "general"
    parent: "Channel | None" = None
    person: str | None = None
    hidden: bool = False
    """From @everyone."""
    denied: int = 0
    """To the bot."""
    locked: bool = False
    archived: bool = False
    messages: dict = field(default_factory=dict, repr=False)

    @property
    def address(self):
        if self.person:
            return Address("discord", f"@{self.person}")
        return Address("discord", self.parent.id, self.id) if self.parent else Address("discord", self.id)

    def partial(self):
        """As an interaction describes it."""
        if self.person:
            return {"id": self.id, "type": self.type}
        parent = self.parent.id if self.parent else CATEGORY
        return {"id": self.id, "type": self.type, "name": self.name, "position": 0, "parent_id": parent}

    def payload(self):
        if self.person:
            return self.partial() | {"recipients": [user(self.person)]}
        described = self.partial() | {"guild_id": SERVER}
        if self.parent:
            return described | {"thread_metadata": {"archived": self.archived, "locked": self.locked}}
        allowed = VIEW & ~self.denied if self.hidden else 0
        overwrites = [
            {"id": SERVER, "type": 0, "allow": "0", "deny": str(VIEW if self.hidden else 0)},
            {"id": BOT_ROLE, "type": 0, "allow": str(allowed), "deny": str(self.denied)},
        ]
        return described | {"permission_overwrites": overwrites}


class World:
    def __init__(self):
        self.clock = SystemClock()
        self.granted = int(parse_qs(urlsplit(invitation_url(TOKEN)).query)["permissions"][0])
        """Only what the invitation asks for."""
        self.everyone_may = VIEW
        self.people = {BOT, ADMIN, MEMBER, STRANGER}
        self.closed_to_direct_messages = set()
        self.channels = {
            PUBLIC: Channel(PUBLIC),
            PRIVATE: Channel(PRIVATE, name="staff", hidden=True),
            NOT_JOINED: Channel(NOT_JOINED, name="board", hidden=True, denied=VIEW),
        }
        self._last_id = 0

    def new_id(self):
        now = int(self.clock.now().timestamp() * 1000 - _EPOCH_MS) << 22
        self._last_id = max(now, self._last_id + 1)
        return str(self._last_id)

    def roles(self):
        held = {SERVER: self.everyone_may, BOT_ROLE: self.granted, STAFF_ROLE: 0}
        return [{"id": role, "permissions": str(bits)} for role, bits in held.items()]

    def server(self):
        seen = [each for each in self.channels.values() if not (each.person or each.archived)]
        return {
            "id": SERVER,
            "name": "Team",
            "roles": self.roles(),
            "channels": [each.payload() for each in seen if not each.parent],
            "threads": [each.payload() for each in seen if each.parent],
        }

    def at(self, address):
        if not (person := address.person):
            return self.channels[address.topic or address.chat]
        chat = str(int(person) - 100_000_000_000_000_000)
        return self.channels.setdefault(chat, Channel(chat, DIRECT, person=person))

    def may(self, channel, permissions):
        held = (self.granted | self.everyone_may) & ~(channel.parent or channel).denied
        return bool(channel.person) or held & permissions == permissions

    def channel(self, channel_id, needing=0):
        if not (channel := self.channels.get(channel_id)):
            raise ApiError(404, 10003, "Unknown Channel")
        if not self.may(channel, VIEW):
            raise ApiError(403, 50001, "Missing Access")
        if not self.may(channel, needing):
            raise ApiError(403, 50013, "Missing Permissions")
        return channel

    def add_thread(self, parent, thread_id, name, kind=PUBLIC_THREAD):
        return self.channels.setdefault(thread_id, Channel(thread_id, kind, name, parent))

    def new_message(self, channel, author, content, **fields):
        return {
            "id": self.new_id(),
            "channel_id": channel.id,
            "type": 19 if fields.get("message_reference") else 0,
            "content": content,
            "author": user(author),
            "timestamp": self.clock.now().isoformat(),
            "edited_timestamp": None,
            **dict.fromkeys(("pinned", "tts", "mention_everyone"), False),
            **{name: [] for name in ("attachments", "embeds", "mentions", "mention_roles")},
            **fields,
        }
