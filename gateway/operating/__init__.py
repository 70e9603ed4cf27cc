"""Looking after an installation. See docs/operating.md, docs/backup.md and docs/runs.md."""
