"""Targets that are a URL and no chat: a signed webhook, and Apprise. See docs/routes.md."""

from notifications.hooks.through_apprise import ThroughApprise
from notifications.hooks.webhook import Answer, Webhooks

__all__ = ["Answer", "ThroughApprise", "Webhooks"]
