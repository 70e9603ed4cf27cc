"""Looks over the stored state at intervals, for what no transaction raised. See docs/alerts.md."""

from notifications.monitor.checking import Monitor
from notifications.monitor.credit import daily_caps
from notifications.monitor.runs import is_stalled
from notifications.monitor.space import Usage

__all__ = ["Monitor", "Usage", "daily_caps", "is_stalled"]
