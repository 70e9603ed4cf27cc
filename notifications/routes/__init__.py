"""Who is told of what: routes, members' own routes, and silences. See docs/routes.md."""
