"""What only PostgreSQL needs. It is imported when `FOOTNOTES_DATABASE_URL` is set. See docs/workers.md."""
