"""`footnotes init`: from no token to a test message. See docs/setup.md."""
