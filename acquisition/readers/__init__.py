"""Hosted readers, for the last rung of the ladder. See docs/paid-providers.md."""

from acquisition.readers.opening import diagnose_readers, open_readers

__all__ = ["diagnose_readers", "open_readers"]
