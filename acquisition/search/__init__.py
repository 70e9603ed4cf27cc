"""From a query to hits, through the first provider that has some. See docs/web.md."""

from acquisition.search.searcher import Searcher

__all__ = ["Searcher"]
