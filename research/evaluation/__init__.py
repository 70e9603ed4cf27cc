"""Golden tasks: questions whose answers are known, and how reports on them score. See docs/evaluation.md."""
