"""The doors (chat, HTTP, the command line), the runner, and the wiring. See docs/architecture.md."""
