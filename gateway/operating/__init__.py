"""Looking after an installation. See docs/runs.md and docs/operating.md."""
