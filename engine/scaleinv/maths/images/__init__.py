"""Whole images: contrast, spectra, surrogates and synthetic ones."""
