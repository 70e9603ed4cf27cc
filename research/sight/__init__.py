"""Images and scans, read by a model that sees."""
