"""A contest of wavelets."""
