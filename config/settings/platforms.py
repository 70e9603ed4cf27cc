"""The chat platforms. Each is on when its token is set."""

from typing import Literal

from pydantic import Field

from config.settings.section import Section, WebAddress


class SlackSettings(Section):
    api_url: WebAddress = "https://slack.com/api/"
    """Slack's Web API."""


class TelegramSettings(Section):
    api_url: WebAddress = "https://api.telegram.org"
    """Telegram's Bot API, or your own Bot API server."""
    mode: Literal["polling", "webhook"] = "polling"
    """How updates arrive. `webhook` needs `server.public_url`."""


class DiscordSettings(Section):
    api_url: WebAddress = "https://discord.com/api/v10"
    """Discord's REST API. It is also asked for the address of the gateway socket."""
    max_file_mib: int = Field(10, ge=1, le=500)
    """The largest file that is uploaded. Raise it when all your servers are boosted to allow more."""
