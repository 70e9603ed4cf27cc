"""The app manifest, which sets up a Slack app in one paste."""

from collections.abc import Sequence
from typing import Any

from adapters.commands import CommandSpec
from config.phrases import say

EVENTS_PATH = "/slack/events"
EVENTS = ("app_mention", "message.im")
SCOPES = (
    "app_mentions:read",
    "channels:read",
    "chat:write",
    "commands",
    "files:read",
    "files:write",
    "groups:read",
    "im:history",
    "im:write",
)


def manifest(commands: Sequence[CommandSpec], public_url: str | None) -> dict[str, Any]:
    """For Socket Mode without `public_url`, and for HTTP with it."""

    def called_at(field: str) -> dict[str, str]:
        return {field: public_url.rstrip("/") + EVENTS_PATH} if public_url else {}

    slash_commands = [
        {
            "command": f"/{command.name}",
            "description": command.description.render(),
            "should_escape": False,
            **called_at("url"),
        }
        for command in commands
    ]
    return {
        "display_information": {"name": "Footnotes", "description": say("slack.app_description").render()},
        "features": {
            "bot_user": {"display_name": "footnotes", "always_online": True},
            "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
            **({"slash_commands": slash_commands} if slash_commands else {}),
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(EVENTS), **called_at("request_url")},
            "interactivity": {"is_enabled": True, **called_at("request_url")},
            "socket_mode_enabled": not public_url,
            "token_rotation_enabled": False,
        },
    }
