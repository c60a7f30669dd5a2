"""Rebuilding one image."""
