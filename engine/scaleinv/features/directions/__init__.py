"""Roughness by direction."""
