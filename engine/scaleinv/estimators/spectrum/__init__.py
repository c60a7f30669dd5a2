"""The power spectrum of a set, and its exponent."""
