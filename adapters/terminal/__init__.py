"""A chat on standard input and output."""

from adapters.terminal.adapter import ACCOUNT, ADDRESS, TerminalAdapter

__all__ = ["ACCOUNT", "ADDRESS", "TerminalAdapter"]
