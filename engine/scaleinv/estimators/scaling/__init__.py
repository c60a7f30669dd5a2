"""Scaling functions, the band of scales, and the exponents fitted over it."""
