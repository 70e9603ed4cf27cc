"""From evidence to checked claims with a model: write, check, rewrite once, and keep the rest out."""
