"""Who may read and change a library, and the work on one as a run. See docs/libraries.md."""
