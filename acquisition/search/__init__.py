"""From a query to hits, through the first provider that has some. See docs/search.md."""

from acquisition.search.providers.arxiv import Paper
from acquisition.search.searcher import Searcher

__all__ = ["Paper", "Searcher"]
