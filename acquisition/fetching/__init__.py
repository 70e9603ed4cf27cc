"""From a URL to an outcome, through every check. See docs/web.md."""

from acquisition.fetching.fetcher import Fetcher

__all__ = ["Fetcher"]
