"""The little that must be remembered of servers: which thread is in which channel, and who can read it."""

from dataclasses import dataclass

from discord import ChannelType

from adapters.discord.bot import Bot
from adapters.discord.permissions import in_channel
from adapters.discord.transport import Json, RequestFailed
from adapters.inbound import Place
from config.addresses import Address

_THREADS = (ChannelType.public_thread.value, ChannelType.private_thread.value, ChannelType.news_thread.value)


@dataclass(frozen=True, slots=True)
class Channel:
    server: str
    parent: str | None = None
    """Only a thread has one."""
    is_private_thread: bool = False
    overwrites: tuple[Json, ...] = ()
    """The one for @everyone, if there is one."""

    @classmethod
    def read(cls, payload: Json, server: str) -> "Channel":
        return cls(
            server,
            parent_of(payload),
            payload.get("type") == ChannelType.private_thread.value,
            tuple(each for each in payload.get("permission_overwrites") or () if str(each["id"]) == server),
        )


class Channels:
    """Kept current by the gateway's events."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._known: dict[str, Channel] = {}
        self._everyone_may: dict[str, int] = {}
        bot.subscribe(self._learn_server, "GUILD_CREATE", "GUILD_UPDATE")
        bot.subscribe(self._forget_server, "GUILD_DELETE")
        bot.subscribe(self._learn_role, "GUILD_ROLE_UPDATE")
        bot.subscribe(self._learn, "CHANNEL_CREATE", "CHANNEL_UPDATE", "THREAD_CREATE", "THREAD_UPDATE")
        bot.subscribe(self._forget, "CHANNEL_DELETE", "THREAD_DELETE")

    async def place_of_message(self, message: Json) -> Place:
        """A message names its channel only by id, so an unknown one is looked up."""
        channel, server = str(message["channel_id"]), message.get("guild_id")
        if not server:
            return Place(Address("discord", channel), "direct")
        if channel not in self._known:
            try:
                self._learn(await self._bot.call("GET", "/channels/{channel_id}", channel_id=channel))
            except RequestFailed:
                return Place(Address("discord", channel), "private")
        return self._place(channel, self._known.get(channel) or Channel(str(server)))

    def place_of_interaction(self, interaction: Json) -> Place:
        described = interaction.get("channel") or {"id": interaction["channel_id"]}
        channel, server = str(described["id"]), interaction.get("guild_id")
        if not server:
            is_group = described.get("type") == ChannelType.group.value
            return Place(Address("discord", channel), "private" if is_group else "direct")
        return self._place(channel, self._known.get(channel) or Channel.read(described, str(server)))

    def _place(self, channel_id: str, channel: Channel) -> Place:
        chat, topic = (channel.parent, channel_id) if channel.parent else (channel_id, None)
        is_public = not channel.is_private_thread and self._everyone_can_view(chat)
        return Place(Address("discord", chat, topic), "public" if is_public else "private")

    def _everyone_can_view(self, channel_id: str) -> bool:
        channel = self._known.get(channel_id)
        if channel is None or channel.server not in self._everyone_may:
            return False
        return in_channel(self._everyone_may[channel.server], channel.overwrites, channel.server).view_channel

    def _learn_server(self, server: Json) -> None:
        for role in server.get("roles") or ():
            self._learn_role({"guild_id": server["id"], "role": role})
        for channel in (*(server.get("channels") or ()), *(server.get("threads") or ())):
            self._learn({**channel, "guild_id": server["id"]})

    def _forget_server(self, payload: Json) -> None:
        server = str(payload["id"])
        self._everyone_may.pop(server, None)
        self._known = {key: channel for key, channel in self._known.items() if channel.server != server}

    def _learn_role(self, update: Json) -> None:
        server, role = str(update["guild_id"]), update["role"]
        if str(role["id"]) == server:
            self._everyone_may[server] = int(role.get("permissions") or 0)

    def _learn(self, channel: Json) -> None:
        if (channel.get("thread_metadata") or {}).get("archived"):
            self._forget(channel)  # or every run would leave its thread here for good
        elif server := channel.get("guild_id"):
            self._known[str(channel["id"])] = Channel.read(channel, str(server))

    def _forget(self, channel: Json) -> None:
        self._known.pop(str(channel["id"]), None)


async def ask_is_public(bot: Bot, address: Address) -> bool:
    """Over REST, since right after a start the socket has not told of any server yet."""
    try:
        channel = await bot.call("GET", "/channels/{channel_id}", channel_id=address.chat)
        if address.topic:
            thread = await bot.call("GET", "/channels/{channel_id}", channel_id=address.topic)
            if thread.get("type") == ChannelType.private_thread.value:
                return False
        if not (server := channel.get("guild_id")):
            return False
        roles = await bot.http.get_roles(server)
    except RequestFailed:
        return False
    granted = next((int(role["permissions"]) for role in roles if role["id"] == server), 0)
    return in_channel(granted, channel.get("permission_overwrites") or (), str(server)).view_channel


def parent_of(channel: Json) -> str | None:
    """A thread's channel. The `parent_id` of anything else is a category."""
    return str(channel["parent_id"]) if channel.get("type") in _THREADS and channel.get("parent_id") else None
