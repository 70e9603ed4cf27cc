"""Footnotes beside gpt-researcher, on the same fakes. docs/performance.md has the method."""
