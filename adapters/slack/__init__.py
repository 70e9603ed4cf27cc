"""Slack, over Socket Mode or HTTP. See docs/slack.md."""

from adapters.slack.adapter import SlackAdapter

__all__ = ["SlackAdapter"]
