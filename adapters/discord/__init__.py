"""Discord, on discord.py. See docs/discord.md."""

from adapters.discord.adapter import DiscordAdapter

__all__ = ["DiscordAdapter"]
