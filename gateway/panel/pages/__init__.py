"""Every page, in the order of the menu."""

from gateway.panel.page import Page
from gateway.panel.pages import entrance, history, preferences, starting
from gateway.panel.pages.entrance import SIGN_IN

__all__ = ["SIGN_IN", "all_pages"]


def all_pages() -> list[Page]:
    return [*entrance.pages(), *preferences.PAGES, *starting.PAGES, *history.PAGES]
