"""MCP servers as search providers and readers. See docs/paid-providers.md."""
