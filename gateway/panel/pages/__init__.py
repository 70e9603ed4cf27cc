"""Every page, in the order of the menu."""

from gateway.panel import admin
from gateway.panel.page import Page
from gateway.panel.pages import entrance, following, history, preferences, reading, shared, starting
from gateway.panel.pages.entrance import SIGN_IN

__all__ = ["SIGN_IN", "all_pages"]


def all_pages() -> list[Page]:
    own = (preferences, starting, history, following, reading, shared)
    return [*entrance.pages(), *(page for module in own for page in module.PAGES), *admin.PAGES]
