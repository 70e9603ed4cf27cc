"""Pages that were read, kept by their content. See docs/web.md."""

from acquisition.cache.pages import CachedPage, PageCache

__all__ = ["CachedPage", "PageCache"]
