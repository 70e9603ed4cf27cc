"""Several researchers side by side, and one merged report. See docs/swarm.md."""
