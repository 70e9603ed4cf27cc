"""The pages on which an installation is looked after. See docs/panel-admin.md."""

from gateway.panel.admin import (
    access,
    alerts,
    instructions,
    libraries,
    projects,
    receipts,
    routes,
    secrets,
    settings,
    spend,
    status,
    tokens,
    watches,
)

_IN_MENU_ORDER = (
    *(libraries, watches, projects),
    *(alerts, receipts, routes),
    *(status, spend, access, tokens, settings, secrets, instructions),
)
PAGES = [page for module in _IN_MENU_ORDER for page in module.PAGES]
