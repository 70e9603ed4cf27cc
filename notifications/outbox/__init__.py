"""The one way out for every message. See docs/alerts.md."""

from notifications.model import Fallback, Letter
from notifications.outbox.dispatch import Outbox
from notifications.outbox.posting import post, revise
from notifications.outbox.threads import run_behind

__all__ = ["Fallback", "Letter", "Outbox", "post", "revise", "run_behind"]
