"""The power spectrum of an image in rings and sectors, and what is fitted to it."""
