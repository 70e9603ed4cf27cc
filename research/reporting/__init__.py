"""From a checked draft to the finished report: its log, its scores, and what it must admit."""
