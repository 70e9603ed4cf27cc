"""Pages that need their scripts, in a contained Chromium. See docs/browser.md."""

from acquisition.browser.browser import Browser

__all__ = ["Browser"]
