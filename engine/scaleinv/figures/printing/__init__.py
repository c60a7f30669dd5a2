"""Draws a figure with matplotlib."""
