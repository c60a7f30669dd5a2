"""Lightness, red–green and blue–yellow, side by side."""
