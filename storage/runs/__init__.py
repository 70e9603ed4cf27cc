"""Durable runs: their rows, their life, their journal and their events."""
