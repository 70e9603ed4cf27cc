"""Worker processes for jobs that would hold the event loop. See docs/reading.md."""
