"""Past runs."""

from gateway.panel.page import Page

PAGES: list[Page] = []
