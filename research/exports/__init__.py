"""A report as a file that people read."""
