"""Several processes on one PostgreSQL: who is there, who leads, and who works. See docs/workers.md."""
