"""Builds the adapter of each platform whose token is set. An SDK is imported only then."""

from adapters.port import Adapter
from config.clock import Clock
from config.loading import Configuration


def switched_on(configuration: Configuration, clock: Clock) -> dict[str, Adapter]:
    settings, secrets = configuration.settings, configuration.secrets
    adapters: list[Adapter] = []
    if secrets.slack_bot_token:
        from adapters.slack import SlackAdapter

        adapters.append(SlackAdapter(settings, secrets, clock))
    if secrets.telegram_bot_token:
        from adapters.telegram import TelegramAdapter

        adapters.append(TelegramAdapter(settings, secrets, clock))
    if secrets.discord_bot_token:
        from adapters.discord import DiscordAdapter

        adapters.append(DiscordAdapter(settings, secrets, clock))
    return {adapter.platform: adapter for adapter in adapters}
