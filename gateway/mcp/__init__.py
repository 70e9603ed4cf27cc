"""The door for other agents: an MCP server, on standard input or over HTTP. See docs/mcp.md."""
