"""Raises each event once, and posts it on the routes that take it. See docs/alerts.md."""

from notifications.alerts.raising import Alerts
from notifications.model import Notice

__all__ = ["Alerts", "Notice"]
