"""The chat door: one grammar, one inbox and one handler per command, for every platform."""
