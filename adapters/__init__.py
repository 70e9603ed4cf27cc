"""Turns the traffic of each chat platform into neutral values, and back. See docs/architecture.md."""
