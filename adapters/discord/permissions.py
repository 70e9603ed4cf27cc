"""What the bot asks of Discord, and how Discord works out who may do what in a channel."""

from collections.abc import Collection, Sequence

from discord import Intents, Permissions

from adapters.discord.transport import Json

INTENTS = Intents(guilds=True, guild_messages=True, dm_messages=True)
NEEDED = {
    "View Channels": Permissions(view_channel=True),
    "Send Messages": Permissions(send_messages=True),
    "Attach Files": Permissions(attach_files=True),
    "Read Message History": Permissions(read_message_history=True),
    "Create Public Threads": Permissions(create_public_threads=True),
    "Send Messages in Threads": Permissions(send_messages_in_threads=True),
}
"""By the names that Discord's settings show."""


def in_channel(
    granted: int, overwrites: Sequence[Json], server: str, roles: Collection[str] = (), member: str = ""
) -> Permissions:
    """Apply a channel's overwrites to what the roles grant. @everyone has the id of its server."""
    if Permissions(granted).administrator:
        return Permissions.all()
    for holders in ([server], roles, [member]):
        allowed = denied = 0
        for overwrite in overwrites:
            if str(overwrite["id"]) in holders:
                allowed |= int(overwrite["allow"])
                denied |= int(overwrite["deny"])
        granted = granted & ~denied | allowed
    return Permissions(granted)
