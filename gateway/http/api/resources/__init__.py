"""Every operation of the API, a module for each resource."""

from gateway.http.api.resources import (
    alerts,
    gateway,
    libraries,
    projects,
    receipts,
    runs,
    search,
    tokens,
    watches,
)

OPERATIONS = [
    operation
    for resource in (runs, receipts, alerts, libraries, projects, watches, search, tokens, gateway)
    for operation in resource.api.declared
]
