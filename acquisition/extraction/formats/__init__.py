"""Readers of the formats that one module is enough for. Each has a `read(source)`."""
