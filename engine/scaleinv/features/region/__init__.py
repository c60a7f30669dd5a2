"""Choosing the part of an image to analyse."""
