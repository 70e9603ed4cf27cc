"""Where a run reads: the web, links, attachments, a folder or library, and the run before it."""

from research.sources.scope import check_scope

__all__ = ["check_scope"]
