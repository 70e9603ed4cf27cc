"""The two units in which sizes are stated."""

MEGABYTE = 1_000_000
MEBIBYTE = 2**20
