"""The HTTP door. See docs/api.md."""
