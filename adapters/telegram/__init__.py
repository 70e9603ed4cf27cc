"""Telegram, by polling or by webhook. See docs/telegram.md."""

from adapters.telegram.adapter import TelegramAdapter

__all__ = ["TelegramAdapter"]
