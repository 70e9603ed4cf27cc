"""From a question to a report whose every claim has its quote. See docs/research.md."""
