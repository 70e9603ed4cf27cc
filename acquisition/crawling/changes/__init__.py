"""What changed on a site between two passes. See docs/crawling.md."""

from acquisition.crawling.changes.comparison import Changes, Line, PageChange, Versions, compare
from acquisition.crawling.changes.passes import changes_in, why_down

__all__ = ["Changes", "Line", "PageChange", "Versions", "changes_in", "compare", "why_down"]
