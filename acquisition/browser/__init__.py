"""Pages that need their scripts, in a contained Chromium. See docs/browser.md."""

from acquisition.browser.browser import Browser
from acquisition.browser.errands import Errand, Navigation, Served

__all__ = ["Browser", "Errand", "Navigation", "Served"]
