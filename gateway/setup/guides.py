"""What differs between the platforms: where to click, and which tokens come of it."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from config.loading import Configuration
from config.phrases import Phrase, say
from gateway.chat.declarations import COMMANDS


@dataclass(frozen=True)
class Step:
    instruction: Phrase
    to_copy: Callable[[Configuration], str | None] | None = None
    secret: str | None = None
    """The variable that this step's token goes in."""


@dataclass(frozen=True)
class Guide:
    platform: str
    steps: tuple[Step, ...]

    @property
    def title(self) -> str:
        return self.platform.capitalize()

    @property
    def secrets(self) -> list[str]:
        return [step.secret for step in self.steps if step.secret]


def slack_manifest(configuration: Configuration) -> str:
    from adapters.slack.manifest import manifest  # an SDK is imported only for a platform that is chosen

    secrets = configuration.secrets
    is_called = secrets.slack_signing_secret and not secrets.slack_app_token
    public_url = configuration.settings.server.public_url if is_called else None
    return json.dumps(manifest(COMMANDS, public_url), indent=2, ensure_ascii=False)


def _discord_invitation(configuration: Configuration) -> str | None:
    from adapters.discord.invitation import invitation_url

    return invitation_url(configuration.secrets.discord_bot_token or "")


GUIDES = (
    Guide(
        "slack",
        (
            Step(say("setup.slack_create"), to_copy=slack_manifest),
            Step(say("setup.slack_install"), secret="SLACK_BOT_TOKEN"),
            Step(say("setup.slack_app_token"), secret="SLACK_APP_TOKEN"),
        ),
    ),
    Guide(
        "telegram",
        (
            Step(say("setup.telegram_create"), secret="TELEGRAM_BOT_TOKEN"),
            Step(say("setup.telegram_start")),
        ),
    ),
    Guide(
        "discord",
        (
            Step(say("setup.discord_create")),
            Step(say("setup.discord_token"), secret="DISCORD_BOT_TOKEN"),
            Step(say("setup.discord_invite"), to_copy=_discord_invitation),
        ),
    ),
)
