"""Words and sentences, in any script."""
