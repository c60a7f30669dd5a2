"""Turning false-colour renderings back into their values."""
